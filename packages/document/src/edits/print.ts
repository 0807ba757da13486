import { isContainer } from "../kinds/table.ts";
import type { CellId, Kind } from "../model.ts";
import { toLf, trimBlankLines } from "./lines.ts";
import { printYaml, type YamlValue } from "./yaml.ts";

/** As an author would type it, so a duration is `"5m"`. `true` is a bare flag. */
export type OptionValue = YamlValue;

/** A cell to be written. */
export interface CellDraft {
  kind: Kind;
  id?: CellId;
  title?: string;
  /** By typed name, such as `env.PORT`. */
  options?: Record<string, OptionValue | undefined>;
  /** The script, prompt, question or message. */
  body?: string;
  /** Puts the body in a code fence. A shell cell always has one, and is `bash` unless this says otherwise. */
  language?: string;
  /** A string is prose. */
  children?: (CellDraft | string)[];
}

/** An opening line grows no longer than this on our account: further options go in a fence. */
export const LINE_WIDTH = 110;

/** The longest run of colons that could close a cell around this text. */
export function longestColons(text: string): number {
  let longest = 0;
  for (const [, colons = ""] of text.matchAll(/^[ \t]*(:{3,})/gm)) longest = Math.max(longest, colons.length);
  return longest;
}

/** The longest run of that character that could close a code fence around this text. */
export function longestMarker(code: string, character: string): number {
  let longest = 0;
  for (const [, run = ""] of code.matchAll(/^[ \t]*(`{3,}|~{3,})/gm)) {
    if (run.startsWith(character)) longest = Math.max(longest, run.length);
  }
  return longest;
}

export function printFence(info: string, code: string): string {
  const marker = "`".repeat(Math.max(3, longestMarker(code, "`") + 1));
  return `${marker}${info}\n${code && `${code}\n`}${marker}`;
}

/** Brackets that pair up stay as they are. */
export function printTitle(title: string): string {
  const line = title
    .replace(/\s+/g, " ")
    .trim()
    .replace(/\\(?=[!-/:-@[-`{-~]|$)|&(?=#?\w+;)/g, "\\$&");
  let rest = line;
  for (let before = ""; rest !== before;) [before, rest] = [rest, rest.replace(/\[[^[\]]*\]/g, "")];
  return /[[\]]/.test(rest) || /\\[[\]]/.test(line) ? line.replace(/[[\]]/g, "\\$&") : line;
}

/** A value as it stands after `=`. Absent if only the options fence can hold it. */
export function printAttributeValue(value: OptionValue): string | undefined {
  if (Array.isArray(value)) {
    const plain = value.every((item) => typeof item === "string" && !item.includes(","));
    return plain ? printAttributeValue(value.join(",")) : undefined;
  }
  if (typeof value === "object") return undefined;
  const text = String(value);
  // Prettier rewrites `*` and `__` on an opening line, and a character reference would be decoded.
  if (/[*\r\n]|__|&#?\w+;/.test(text)) return undefined;
  if (/^[^\s"'<=>`{}$\\]+$/.test(text)) return text;
  if (!text.includes('"')) return `"${text}"`;
  return text.includes("'") ? undefined : `'${text}'`;
}

export function printAttribute(name: string, value: OptionValue): string | undefined {
  if (name.includes("__")) return undefined;
  if (value === true) return name;
  const text = printAttributeValue(value);
  return text && `${name}=${text}`;
}

/** With LF endings and no final one. Its fences are longer than anything inside them. */
export function printCell({ kind, id, title, options = {}, body = "", language, children = [] }: CellDraft): string {
  const label = title?.trim() ? `[${printTitle(title)}]` : "";
  const attributes = id ? [`#${id}`] : [];
  const fenced: Record<string, OptionValue> = {};
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    const attribute = printAttribute(name, value);
    if (attribute && `::::${kind}${label}{${[...attributes, attribute].join(" ")}}`.length <= LINE_WIDTH) {
      attributes.push(attribute);
    } else fenced[name] = value;
  }

  const info = language ?? (kind === "shell" ? "bash" : undefined);
  const inner = [
    Object.keys(fenced).length > 0 && printFence("yaml options", printYaml(fenced)),
    info === undefined ? trimBlankLines(toLf(body)) : printFence(info, toLf(body).replace(/\n$/, "")),
    ...children.map(printBlock),
  ]
    .filter(Boolean)
    .join("\n\n");
  const opening = `${kind}${label}${attributes.length > 0 ? `{${attributes.join(" ")}}` : ""}`;
  if (!inner && !isContainer(kind) && kind !== "ai") return `::${opening}`;
  // A container starts with room for cells, so that adding the first changes no other line.
  const colons = ":".repeat(Math.max(isContainer(kind) ? 4 : 3, longestColons(inner) + 1));
  return [colons + opening, inner, colons].filter(Boolean).join("\n\n");
}

function printBlock(block: CellDraft | string): string {
  return typeof block === "string" ? trimBlankLines(toLf(block)) : printCell(block);
}

/** A whole document. A string among the blocks is prose. */
export function printPipeline(
  frontmatter: Record<string, YamlValue | undefined>,
  blocks: (CellDraft | string)[],
): string {
  const yaml = printYaml(frontmatter);
  return `${[yaml && `---\n${yaml}\n---`, ...blocks.map(printBlock)].filter(Boolean).join("\n\n")}\n`;
}
