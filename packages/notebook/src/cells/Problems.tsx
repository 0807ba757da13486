import "./problems.css";
import { CircleAlert, Code, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { closeOverlay } from "../app/overlay.ts";
import { useDocument } from "../document/context.ts";
import type { BlockKey, Problem } from "../document/outline.ts";
import { IconButton } from "../ui/Button.tsx";

export const SEVERITIES = {
  error: { icon: CircleAlert, color: "var(--danger)" },
  warning: { icon: TriangleAlert, color: "var(--warning)" },
};

const SHOWN = 5;

/** Messages mark what the author types with backticks. */
export function WithCode({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export function Problems({ problems, within }: { problems: Problem[]; within?: BlockKey }): ReactNode {
  const doc = useDocument();
  if (problems.length === 0) return null;

  function showSource(message: string): void {
    const from = doc.place(within)?.span.start ?? 0;
    const now = doc.getState().problems.find((problem) => problem.span.start >= from && problem.message === message);
    closeOverlay();
    doc.showSource(now?.span.start ?? from);
  }

  return (
    <ul className="problems" aria-label="Problems">
      {problems.slice(0, SHOWN).map(({ severity, message, fix }, index) => {
        const { icon: Icon } = SEVERITIES[severity];
        return (
          <li key={index} className={severity}>
            <Icon size={14} aria-label={severity} />
            <span className="spacer">
              <strong>
                <WithCode text={message} />
              </strong>{" "}
              <WithCode text={fix} />
            </span>
            <IconButton icon={Code} label="Show in the text" onClick={() => showSource(message)} />
          </li>
        );
      })}
      {problems.length > SHOWN && <li className="muted">and {problems.length - SHOWN} more</li>}
    </ul>
  );
}
