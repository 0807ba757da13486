import type { ReactNode } from "react";

interface BannerProps {
  tone?: "info" | "warning" | "error";
  actions?: ReactNode;
  children: ReactNode;
}

/** A notice across the top of a page, for a state that lasts. What passes is a toast. */
export function Banner({ tone = "info", actions, children }: BannerProps): ReactNode {
  return (
    <div className={`banner ${tone}`} role={tone === "info" ? "status" : "alert"}>
      <div className="spacer">{children}</div>
      {actions}
    </div>
  );
}
