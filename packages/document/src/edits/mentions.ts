import { isContainer, optionOf } from "../kinds/table.ts";
import type { Pipeline, Span } from "../model.ts";
import { FIELDS } from "../values/references.ts";
import { optionsKind } from "./options.ts";
import { slice } from "./patch.ts";

/** A place where the document names a cell, or an input or variable. The span is that of the name alone. */
export interface Mention extends Span {
  of: "cell" | "name";
  name: string;
}

const ID = String.raw`[\p{L}\p{M}\p{N}_-]+`;
const FIELD = String.raw`\.(?:${FIELDS.join("|")})\b`;
const IN_TEXT = new RegExp(
  String.raw`\\\$|\$\{#?(?<cell>${ID})(?=${FIELD})|\$\{#?(?<name>${ID})|\$(?<bare>[A-Za-z_]\w*)`,
  "dgu",
);
const IN_EXPRESSION = new RegExp(String.raw`'[^']*'|"[^"]*"|\.${ID}|(?<cell>${ID})(?=${FIELD})|(?<name>${ID})`, "dgu");
const IN_LIST = new RegExp(String.raw`:${ID}|(?<cell>${ID})`, "dgu");

function* scan(source: string, span: Span, pattern: RegExp): Generator<Mention> {
  for (const { indices } of slice(source, span).matchAll(pattern)) {
    const groups = indices?.groups;
    const found = groups?.cell ?? groups?.name ?? groups?.bare;
    if (!found) continue;
    const own = { start: span.start + found[0], end: span.start + found[1] };
    yield { ...own, of: groups?.cell ? "cell" : "name", name: slice(source, own) };
  }
}

/** It reads the text, not the checked references, so that it also finds those in a cell that has errors. */
export function* mentionsIn({ source, byId }: Pipeline): Generator<Mention> {
  for (const cell of byId.values()) {
    const { kind, syntax, script } = cell;
    for (const { name, value } of syntax.attributes) {
      const option = optionOf(optionsKind(cell), name);
      if (!value || !option) continue;
      const quotes = Number(/["']/.test(source.charAt(value.start)));
      const inside = { start: value.start + quotes, end: value.end - quotes };
      if (option.type === "cell" || name === "needs") yield* scan(source, inside, IN_LIST);
      else if (option.type === "expression" || option.type === "reference") yield* scan(source, inside, IN_EXPRESSION);
      else if (option.references) yield* scan(source, inside, IN_TEXT);
    }
    const takesReferences = !isContainer(kind) && (script?.interpreter ?? "bash") === "bash";
    if (syntax.body && takesReferences) yield* scan(source, syntax.body, IN_TEXT);
  }
}
