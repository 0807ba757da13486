import { quote, type Reporter } from "../diagnostics/reporter.ts";
import type { Attribute, CellSyntax, Span } from "../model.ts";
import { excerptOf } from "../syntax/excerpt.ts";
import { adviseOnHeader, type Header } from "../syntax/header.ts";
import type { Chunk } from "../syntax/outline.ts";
import { readYaml } from "../syntax/yaml.ts";
import { attributesFromYaml } from "./attributes.ts";

/** A cell as it is written, with no regard yet for the rest of the document. */
export interface Written {
  chunk: Chunk;
  syntax: CellSyntax;
  title: string | undefined;
  id: string | undefined;
  /** Its options could not be read, so those that seem to be missing may be there. */
  unreadable: boolean;
}

export function readWritten(source: string, chunk: Chunk, header: Header | undefined, report: Reporter): Written {
  const { opening, inner, optionsFence } = chunk;
  const origin = opening.end - chunk.header.length;
  const place = ({ start, end }: Span): Span => ({ start: origin + start, end: origin + end });
  const syntax: CellSyntax = {
    form: inner ? "container" : "leaf",
    indent: chunk.indent,
    opening,
    colons: { start: opening.start, end: opening.start + chunk.colons },
    kind: chunk.name,
    title: header?.title && place(header.title.span),
    attributeList: header?.list && place(header.list),
    id: undefined,
    attributes: [],
    optionsFence,
    inner,
    body: inner && (chunk.body ?? trimmedBody(source, chunk, inner)),
    code: undefined,
    closing: chunk.closing,
  };
  const written: Written = {
    chunk,
    syntax,
    title: header?.title?.text.trim() || undefined,
    id: undefined,
    unreadable: !header,
  };
  const add = (attribute: Attribute) => {
    if (attribute.name !== "id") syntax.attributes.push(attribute);
    else if (syntax.id) report.error("repeated-option", attribute.span, "This cell has two ids.", "Keep one.");
    else {
      written.id = attribute.text ?? "";
      const { start, end } = attribute.value ?? attribute.key;
      const quotes = /["']/.test(source.charAt(start)) ? 1 : 0;
      syntax.id = { start: start + quotes, end: end - quotes };
    }
  };

  if (!header) {
    const span = { start: origin, end: opening.end };
    report.error(
      "bad-opening",
      span,
      `The opening line of this ${chunk.kind} cell cannot be read.`,
      adviseOnHeader(chunk.header),
    );
    // With its id, references to it are not further mistakes.
    written.id = /\{\s*#([\w-]+)/.exec(chunk.header.slice(0, 1000))?.[1];
  }
  for (const part of header?.parts ?? []) {
    const [span, key] = [place(part.span), place(part.key)];
    if (part.type === "class") reportClass(source, span, report);
    else {
      const name = part.type === "id" ? "id" : source.slice(key.start, key.end);
      add({ name, text: part.text, place: "line", span, key, value: part.value && place(part.value) });
    }
  }
  if (optionsFence) {
    const before = report.diagnostics.length;
    const entries = readYaml(excerptOf(source, optionsFence.content, optionsFence.indent), "options fence", report);
    attributesFromYaml(entries, report).forEach(add);
    written.unreadable ||= report.diagnostics.length > before;
  }
  return written;
}

/** To markdown, `#a.b` is the id `a` and the class `b`. */
function reportClass(source: string, span: Span, report: Reporter): void {
  const text = quote(source.slice(span.start, span.end));
  if (/[\s{]/.test(source.charAt(span.start - 1))) {
    report.error(
      "unknown-option",
      span,
      `Cells take no classes such as ${text}.`,
      "Remove it, or write an id with `#`.",
    );
  } else report.error("bad-id", span, `An id cannot hold a dot, as in ${text}.`, "Use `-` or `_` instead.");
}

/** The lines of a container that are not blank, or the empty end of any other cell. */
function trimmedBody(source: string, chunk: Chunk, inner: Span): Span {
  const start = contentStart(source, chunk, inner);
  const text = source.slice(start, inner.end);
  const first = text.length - text.trimStart().length;
  if (first === text.length) return { start: inner.end, end: inner.end };
  const lead = text.slice(0, first);
  return {
    start: start + Math.max(lead.lastIndexOf("\n"), lead.lastIndexOf("\r")) + 1,
    end: Math.min(inner.end, lineAfter(source, start + text.trimEnd().length)),
  };
}

/** Where a cell's lines go on after its options fence. */
export function contentStart(source: string, { optionsFence }: Chunk, inner: Span): number {
  return optionsFence ? Math.min(inner.end, lineAfter(source, optionsFence.span.end)) : inner.start;
}

function lineAfter(source: string, offset: number): number {
  const rest = /[^\r\n]*(?:\r\n?|\n)?/y;
  rest.lastIndex = offset;
  return offset + (rest.exec(source)?.[0].length ?? 0);
}
