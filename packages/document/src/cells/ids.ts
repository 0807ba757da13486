import { positionAt } from "../diagnostics/position.ts";
import { quote, type Reporter } from "../diagnostics/reporter.ts";
import type { CellId, Span } from "../model.ts";
import { normalId } from "../values/references.ts";
import type { Written } from "./syntax.ts";

// Patterns with Unicode properties are slow to compile, so ASCII is tried first.
export const isId = (text: string): boolean => /^[\w-]+$/.test(text) || /^[\p{L}\p{M}\p{N}_-]+$/u.test(text);

/** The id that a title gives, which is empty if it has no letter or digit. */
export function slug(title: string): string {
  const plain = normalId(title).toLowerCase().replace(/['’]/g, "");
  const words = /^[ -~]*$/.test(plain) ? plain.match(/\w+/g) : plain.match(/[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*/gu);
  return words?.join("-") ?? "";
}

/** A different id for every cell, even where a clash is reported. */
export function assignIds(source: string, cells: Written[], report: Reporter): CellId[] {
  const owners = new Map<CellId, Span>();
  const ids = cells.map(({ id: explicit, title, syntax }) => {
    const id = explicit === undefined ? slug(title ?? "") : normalId(explicit);
    const span = syntax.id ?? syntax.title ?? syntax.opening;
    const owner = owners.get(id);
    if (explicit !== undefined && !isId(id)) {
      report.error("bad-id", span, `${quote(id)} cannot be an id.`, "Use letters, digits, `-` and `_`.");
    } else if (owner) {
      const where = `the cell on line ${positionAt(source, owner.start).line}`;
      const message =
        explicit === undefined
          ? `This title gives the id ${quote(id)}, which ${where} has.`
          : `The id ${quote(id)} is already that of ${where}.`;
      report.error("repeated-id", span, message, `Give this cell an id of its own, such as ${quote(`{#${id}-2}`)}.`);
    } else if (id !== "") {
      owners.set(id, span);
      return id;
    }
    return undefined;
  });

  const counts = new Map<string, number>();
  return cells.map(({ chunk: { kind }, syntax }, index) => {
    const position = (counts.get(kind) ?? 0) + 1;
    counts.set(kind, position);
    let id = ids[index];
    if (id !== undefined) return id;
    // Nobody chose this id, so it gives way to one that somebody did.
    id = `${kind}-${position}`;
    for (let attempt = 2; owners.has(id); attempt++) id = `${kind}-${position}-${attempt}`;
    owners.set(id, syntax.opening);
    return id;
  });
}
