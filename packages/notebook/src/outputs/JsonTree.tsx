import { formatCount, parseJson } from "@lanebook/engine";
import { isLosslessNumber } from "lossless-json";
import { Link2 } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../ui/Button.tsx";
import { copyText } from "./clipboard.ts";
import { Fold } from "./Fold.tsx";
import { InSteps } from "./InSteps.tsx";

/** The object or list that `text` spells, if it does. Numbers keep their digits. */
export function treeIn(text: string): object | undefined {
  return /^\s*[[{]/.test(text) ? (parseJson(text) as object | undefined) : undefined;
}

interface JsonTreeProps {
  value: object;
  /** How a cell would name the whole value, such as `fetch.output`. Each entry then offers its own reference. */
  reference?: string;
}

export function JsonTree({ value, reference }: JsonTreeProps): ReactNode {
  return (
    <div className="json-tree">
      {isBranch(value) ? <Entries value={value} reference={reference} open /> : <Leaf value={value} />}
    </div>
  );
}

function isBranch(value: unknown): value is object {
  return typeof value === "object" && value !== null && !isLosslessNumber(value) && Object.keys(value).length > 0;
}

function Entries({ value, reference, open }: JsonTreeProps & { open?: boolean }): ReactNode {
  const entries: [string, unknown][] = Object.entries(value);
  const isList = Array.isArray(value);
  return (
    <InSteps items={entries} step={100} noun={isList ? "item" : "key"}>
      {([name, child]) => {
        const step = isList ? `[${name}]` : /^[\p{L}\p{N}_-]+$/u.test(name) && `.${name}`;
        const path = reference && step ? reference + step : undefined;
        const label = <span className={isList ? "json-index" : "json-key"}>{name}</span>;
        if (!isBranch(child)) {
          return (
            <div key={name} className="json-entry">
              {label}
              <Leaf value={child} />
              {path && (
                <IconButton
                  icon={Link2}
                  label={`Copy \${${path}}`}
                  onClick={() => void copyText(`\${${path}}`, "Copied the reference")}
                />
              )}
            </div>
          );
        }
        const size = Object.keys(child).length;
        const summary = (
          <>
            {label}
            {formatCount(size, Array.isArray(child) ? "item" : "key")}
          </>
        );
        return (
          <Fold key={name} summary={summary} open={open && entries.length <= 8 && size <= 8}>
            <Entries value={child} reference={path} />
          </Fold>
        );
      }}
    </InSteps>
  );
}

function Leaf({ value }: { value: unknown }): ReactNode {
  if (typeof value === "string") return <span className="json-text">"{value}"</span>;
  return <span className="json-literal">{isLosslessNumber(value) ? value.value : JSON.stringify(value)}</span>;
}
