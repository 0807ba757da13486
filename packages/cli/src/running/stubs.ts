import { resolve } from "node:path";
import type { Stub } from "@lanebook/engine";
import { type Problem, readDocument, type Refusal } from "@lanebook/kernel";
import { isMap, isNode, isScalar, parseDocument } from "yaml";
import { isRefusal } from "../command.ts";

const SHAPE = 'Write "id: text", or "id: { output: text, status: failed }". An output may be a list or an object.';

/** Scalars are taken as typed, so that `1.10` stays so. Lists and objects become JSON. */
function textOf(node: unknown): string {
  if (isScalar(node)) return (node.source ?? "").replace(/\n$/, "");
  return isNode(node) ? JSON.stringify(node) : "";
}

export function readStubs(file: string): { stubs: Record<string, Stub> } | Refusal {
  const path = resolve(file);
  const read = readDocument(path);
  if (isRefusal(read)) return read;
  const { source } = read;
  const problems: Problem[] = [];
  const complain = (message: string, [start = 0, end = start]: number[] = []): void => {
    problems.push({
      severity: "error",
      code: "bad-stubs",
      message,
      fix: SHAPE,
      at: { path, source, span: { start, end } },
    });
  };
  const rangeOf = (node: unknown): number[] | undefined => (isNode(node) && node.range) || undefined;

  const { contents, errors } = parseDocument(source, { prettyErrors: false });
  for (const { message, pos } of errors) complain(message, pos);
  if (problems.length === 0 && !isMap(contents)) complain("a stubs file maps the ids of cells to their outputs");
  if (problems.length > 0 || !isMap(contents)) return { problems };

  const stubs = contents.items.map(({ key, value }): [string, Stub] => {
    const id = textOf(key);
    if (!isMap(value)) return [id, { output: textOf(value), status: "succeeded" }];
    for (const { key: field } of value.items) {
      if (!["output", "status"].includes(textOf(field))) complain(`a stub has no "${textOf(field)}"`, rangeOf(field));
    }
    const status = textOf(value.get("status", true)) || "succeeded";
    if (status !== "succeeded" && status !== "failed") {
      complain(`a stub's status is succeeded or failed, not "${status}"`, rangeOf(value.get("status", true)));
    }
    return [id, { output: textOf(value.get("output", true)), status: status as Stub["status"] }];
  });
  return problems.length > 0 ? { problems } : { stubs: Object.fromEntries(stubs) };
}
