import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { classes } from "../ui/classes.ts";

interface FoldProps {
  summary: ReactNode;
  /** Holds until the person folds or unfolds it. */
  open?: boolean;
  className?: string;
  children: ReactNode;
}

/** Its children are mounted only while it is open. */
export function Fold({ summary, open = false, className, children }: FoldProps): ReactNode {
  const [chosen, choose] = useState<boolean>();
  const isOpen = chosen ?? open;
  return (
    <div className={classes("fold", className)}>
      <button type="button" className="fold-summary" aria-expanded={isOpen} onClick={() => choose(!isOpen)}>
        <ChevronRight size={12} className="fold-arrow" aria-hidden />
        {summary}
      </button>
      {isOpen && <div className="fold-body">{children}</div>}
    </div>
  );
}
