import type { Root } from "mdast";
import { directiveFromMarkdown } from "mdast-util-directive";
import { directive } from "micromark-extension-directive";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { LIMITS } from "../limits.ts";
import type { Span } from "../model.ts";

/** What follows a cell's kind on its opening line. Spans count from the start of that text. */
export interface Header {
  title?: { text: string; span: Span };
  list?: Span;
  parts: Part[];
}

export interface Part {
  type: "id" | "class" | "option";
  text?: string;
  span: Span;
  key: Span;
  value?: Span;
}

const PREFIX = "::x";
/** remark's time grows faster than its input, and each call has a fixed cost. */
const BATCH = 100;
/** A title is plain text, in which only escapes and character references mean anything. */
const INLINE = ["attention", "autolink", "codeText", "htmlText", "labelStartImage", "labelStartLink", "labelEnd"];

/** A plain title, or a word. The grammar treats either just as it does one letter. */
const WORD = /(?<=^\[)[^[\]\\&{]+(?=\])|[a-z\d][\w-]*/gi;

/**
 * Reads headers with remark. Most differ only in their words, so it is given each shape once, as `[a]{#a a=a}`, and
 * the result is stretched over the real text. `undefined` stands for a header that is no directive.
 */
export function readHeaders(texts: string[]): Map<string, Header | undefined> {
  const shapes = texts.map((text) => (isPlain(text) ? text.replace(WORD, "a") : text));
  const distinct = [...new Set(shapes)];
  const parsed = new Map<string | undefined, Header | undefined>();
  for (let from = 0; from < distinct.length; from += BATCH) {
    const batch = distinct.slice(from, from + BATCH);
    for (const [index, header] of readBatch(batch).entries()) parsed.set(batch[index], header);
  }
  return new Map(
    texts.map((text, index) => {
      const header = parsed.get(shapes[index]);
      return [text, header && isPlain(text) ? stretch(header, text) : header];
    }),
  );
}

/** It has no escape or character reference to decode, so its values are slices of it. */
const isPlain = (text: string) => text.length <= LIMITS.openingLineLength && !/\\|&[#\w]/.test(text);

function stretch({ title, list, parts }: Header, text: string): Header {
  const offsets: number[] = [];
  let at = 0;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    while (at <= index) offsets.push(at++);
    at = index + word.length;
  }
  while (at <= text.length) offsets.push(at++);

  const place = ({ start, end }: Span): Span => ({ start: offsets[start] ?? 0, end: offsets[end] ?? 0 });
  const slice = ({ start, end }: Span) => text.slice(offsets[start], offsets[end]);
  return {
    title: title && { text: slice(title.span), span: place(title.span) },
    list: list && place(list),
    parts: parts.map(({ type, span, key, value }) => ({
      type,
      text: value && slice(value).replace(/^(["'])(.*)\1$/s, "$2"),
      span: place(span),
      key: place(key),
      value: value && place(value),
    })),
  };
}

interface Token {
  start: { line: number; column: number; offset: number };
  end: { offset: number };
}

function readBatch(texts: string[]): (Header | undefined)[] {
  const lines = texts.map((text) => PREFIX + (text.length > LIMITS.openingLineLength ? "{" : closeGap(text)));
  const found = texts.map((): Header => ({ parts: [] }));
  let part: Part | undefined;

  // mdast keeps neither the order nor the positions of attributes, so they are taken from the tokens.
  const on = (handle: (header: Header, span: Span) => void) => (token: Token) => {
    const start = token.start.column - 1 - PREFIX.length;
    const header = found[token.start.line - 1];
    if (header) handle(header, { start, end: start + token.end.offset - token.start.offset });
  };
  const setType = (type: Part["type"]) => on((_, value) => part && Object.assign(part, { type, value }));
  const setValue = on((_, span) => part && (part.value ??= span));
  const enter = {
    directiveLeafLabel: on(
      (header, { start, end }) => (header.title = { text: "", span: { start: start + 1, end: end - 1 } }),
    ),
    directiveLeafAttribute: on((header, span) => header.parts.push((part = { type: "option", span, key: span }))),
    directiveLeafAttributeName: on((_, span) => part && (part.key = span)),
    directiveLeafAttributeIdValue: setType("id"),
    directiveLeafAttributeClassValue: setType("class"),
    directiveLeafAttributeValueLiteral: setValue,
    directiveLeafAttributeValue: setValue,
  };
  const tree: Root = unified()
    .data("micromarkExtensions", [{ flow: directive().flow, disable: { null: INLINE } }])
    .data("fromMarkdownExtensions", [directiveFromMarkdown(), { enter }])
    .use(remarkParse)
    .parse(lines.join("\n"));

  const headers: (Header | undefined)[] = texts.map(() => undefined);
  for (const node of tree.children) {
    const index = (node.position?.start.line ?? 0) - 1;
    const [header, text] = [found[index], texts[index]];
    if (node.type !== "leafDirective" || !header || text === undefined) continue;
    if (header.title) header.title.text = node.children.map((child) => ("value" in child ? child.value : "")).join("");
    if (text.endsWith("}")) header.list = { start: text.indexOf("{", header.title?.span.end), end: text.length };
    for (const each of header.parts) {
      // A bare flag's token takes in the spaces after it.
      each.span = { start: each.span.start, end: (each.value ?? each.key).end };
      const name = each.type === "id" ? "id" : text.slice(each.key.start, each.key.end);
      if (each.value) each.text = node.attributes?.[name] ?? "";
    }
    headers[index] = text === "" || header.title || header.list ? header : undefined;
  }
  return headers;
}

/** Turns `[Title] {#id}` into `[Title]{ #id}`, which is a directive and has its attributes at the same offsets. */
function closeGap(text: string): string {
  return text.replace(/^(\[(?:(?!\]\{).)*?\])([ \t]+)\{/, "$1{$2");
}

/** Why a header is no directive, as a fix. */
export function adviseOnHeader(text: string): string {
  const quoted = "Put a value in quotes if it holds a space or any of } = < > ` ' \".";
  const inFence = "Keep the options on one line, or move them to a first fence, ```yaml options.";
  if (text.length > LIMITS.openingLineLength) {
    return `The line can hold ${LIMITS.openingLineLength.toLocaleString("en")} characters. Move long options to a first fence, \`\`\`yaml options.`;
  }
  if (!/^[[{]/.test(text)) return "Put a title in brackets and options in braces: `[Title]{#id retry=2}`.";
  if (text.startsWith("{") && text.endsWith("]")) return "Put the title before the options: `[Title]{#id}`.";
  if (text.startsWith("[") && !text.includes("{"))
    return "End the line with the title's `]`, and write a lone bracket in it as `\\[` or `\\]`.";
  if (!text.includes("}")) return `End the line with \`}\`. ${inFence}`;
  if (!text.endsWith("}")) return "Remove what follows the closing `}`: the body starts on the next line.";
  if (/[“”‘’]/.test(text)) return "Use straight quotes around values.";
  if (text.includes('\\"'))
    return `A backslash does not escape a quote here. Use single quotes around the value, or move it to a first fence, \`\`\`yaml options.`;
  if (/["'],/.test(text)) return "Separate options with spaces, not commas.";
  return quoted;
}
