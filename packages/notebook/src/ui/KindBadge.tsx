import { type Kind, KINDS } from "@lanebook/document";
import type { ReactNode } from "react";

export function KindBadge({ kind }: { kind: Kind }): ReactNode {
  return (
    <span className="kind-badge" style={{ color: `var(--kind-${kind})` }}>
      {KINDS[kind].label}
    </span>
  );
}
