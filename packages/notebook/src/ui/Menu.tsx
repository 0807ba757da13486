import { Ellipsis, type LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "./Button.tsx";
import { loadableComponent } from "./loadable.tsx";
import type { MenuItem } from "./MenuPopup.tsx";

export type { MenuItem };

interface MenuProps {
  label: string;
  icon?: LucideIcon;
  /** A function is called only once the menu opens. */
  items: MenuItem[] | (() => MenuItem[]);
  className?: string;
}

export const MenuPopup = loadableComponent(async () => (await import("./MenuPopup.tsx")).default);

/** An icon button with a menu. Closed, it costs no more than the button, so every cell can have one. */
export function Menu({ label, icon = Ellipsis, items, className }: MenuProps): ReactNode {
  const [anchor, setAnchor] = useState<HTMLElement>();
  return (
    <>
      <IconButton
        icon={icon}
        label={label}
        className={className}
        aria-haspopup="menu"
        aria-expanded={Boolean(anchor)}
        onClick={(event) => setAnchor(event.currentTarget)}
      />
      {anchor && (
        <MenuPopup
          anchor={anchor}
          label={label}
          items={typeof items === "function" ? items() : items}
          onClose={() => setAnchor(undefined)}
        />
      )}
    </>
  );
}
