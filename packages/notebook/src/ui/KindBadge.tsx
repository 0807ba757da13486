import type { Kind } from "@lanebook/document";
import type { ReactNode } from "react";

export function kindLabel(kind: Kind): string {
  return kind === "ai" ? "AI" : kind.charAt(0).toUpperCase() + kind.slice(1);
}

export function KindBadge({ kind }: { kind: Kind }): ReactNode {
  return (
    <span className="kind-badge" style={{ color: `var(--kind-${kind})` }}>
      {kindLabel(kind)}
    </span>
  );
}
