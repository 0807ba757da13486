import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { classes } from "./classes.ts";

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: "default" | "primary" | "ghost" | "danger";
  small?: boolean;
  icon?: LucideIcon;
}

export function Button({ variant, small, icon: Icon, className, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" className={classes("button", variant, small && "small", className)} {...rest}>
      {Icon && <Icon size={14} aria-hidden />}
      {children}
    </button>
  );
}

/** `label` is both its accessible name and its tooltip. */
export function IconButton({
  label,
  className,
  ...rest
}: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  return (
    <Button variant="ghost" small aria-label={label} title={label} className={classes("icon", className)} {...rest} />
  );
}
