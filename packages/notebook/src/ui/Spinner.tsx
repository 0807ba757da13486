import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";

export function Spinner({ label = "Loading…" }: { label?: string }): ReactNode {
  return (
    <div className="spinner" role="status">
      <LoaderCircle size={16} aria-hidden />
      {label}
    </div>
  );
}
