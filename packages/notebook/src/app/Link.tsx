import type { ComponentProps, ReactNode } from "react";
import { decodePath, navigate, usePathname } from "./router.ts";

/** A link within the notebook. It has `aria-current` while its page is shown. */
export function Link({ href, children, ...rest }: ComponentProps<"a"> & { href: string }): ReactNode {
  return (
    <a
      href={href}
      aria-current={decodePath(usePathname()) === decodePath(href) ? "page" : undefined}
      onClick={(event) => {
        if (event.metaKey || event.ctrlKey || event.shiftKey) return;
        event.preventDefault();
        navigate(href);
      }}
      {...rest}
    >
      {children}
    </a>
  );
}
