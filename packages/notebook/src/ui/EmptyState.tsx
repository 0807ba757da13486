import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface EmptyStateProps {
  icon?: LucideIcon;
  title: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, actions, children }: EmptyStateProps): ReactNode {
  return (
    <div className="empty-state">
      {Icon && <Icon size={22} aria-hidden />}
      <h2>{title}</h2>
      <div>{children}</div>
      {actions && <div className="empty-state-actions">{actions}</div>}
    </div>
  );
}
