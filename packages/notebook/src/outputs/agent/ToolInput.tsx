import type { ReactNode } from "react";
import { DiffLines } from "../Diff.tsx";

const prefixed = (sign: string, text: unknown): string[] =>
  typeof text === "string" && text
    ? text
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => sign + line)
    : [];

/** All of a tool call's input but for the text `shown` already. An edit reads as a diff. */
export function ToolInput({ input, shown }: { input: unknown; shown?: string }): ReactNode {
  const { old_string, new_string, content, ...rest }: Record<string, unknown> = Object(input);
  const lines = [...prefixed("-", old_string), ...prefixed("+", new_string), ...prefixed("+", content)];
  const untold = Object.entries({ old_string, new_string, content }).filter(([, value]) => typeof value !== "string");
  const fields = [...Object.entries(rest), ...untold].filter(([, value]) => value !== undefined && value !== shown);
  return (
    <>
      {fields.length > 0 && (
        <dl className="tool-input">
          {fields.map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{typeof value === "string" ? value : JSON.stringify(value, undefined, 2)}</dd>
            </div>
          ))}
        </dl>
      )}
      {lines.length > 0 && <DiffLines lines={lines} />}
    </>
  );
}
