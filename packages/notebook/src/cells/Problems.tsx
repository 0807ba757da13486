import { CircleAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Problem } from "../document/outline.ts";

export const SEVERITIES = {
  error: { icon: CircleAlert, color: "var(--danger)" },
  warning: { icon: TriangleAlert, color: "var(--warning)" },
};

const SHOWN = 5;

/** Messages mark what the author types with backticks. */
export function WithCode({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export function Problems({ problems }: { problems: Problem[] }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <ul className="problems" aria-label="Problems">
      {problems.slice(0, SHOWN).map(({ severity, message, fix }, index) => {
        const { icon: Icon } = SEVERITIES[severity];
        return (
          <li key={index} className={severity}>
            <Icon size={14} aria-label={severity} />
            <span>
              <strong>
                <WithCode text={message} />
              </strong>{" "}
              <WithCode text={fix} />
            </span>
          </li>
        );
      })}
      {problems.length > SHOWN && <li className="muted">and {problems.length - SHOWN} more</li>}
    </ul>
  );
}
