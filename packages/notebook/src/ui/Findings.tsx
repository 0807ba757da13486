import type { ReactNode } from "react";
import { SEVERITIES, WithCode } from "../cells/Problems.tsx";
import { sentence } from "../runs/wording.ts";

export interface Finding {
  severity: "error" | "warning";
  message: string;
  fix?: string;
}

export const findings = (severity: Finding["severity"], messages: string[]): Finding[] =>
  messages.map((message) => ({ severity, message }));

/** Problems and notices that belong to no open document. */
export function Findings({ label, items }: { label: string; items: Finding[] }): ReactNode {
  if (items.length === 0) return null;
  return (
    <ul className="problems findings" aria-label={label}>
      {items.map(({ severity, message, fix = "" }, index) => {
        const { icon: Icon } = SEVERITIES[severity];
        return (
          <li key={index} className={severity} role={severity === "error" ? "alert" : undefined}>
            <Icon size={14} aria-label={severity} />
            <span>
              <WithCode text={fix ? `${sentence(message)}. ${fix}` : sentence(message)} />
            </span>
          </li>
        );
      })}
    </ul>
  );
}
