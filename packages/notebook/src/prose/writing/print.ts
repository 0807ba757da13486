import type { Token } from "./tokens.ts";

/** A token on its way into the new text. */
export interface Placed extends Token {
  /** What the lines of its container began with, in the old text. */
  indent?: string;
}

interface Container {
  indent: string;
  /** A list's own habits, which its new items follow. */
  list?: { marker?: string; number?: number; step: number; gap: string; first: boolean };
}

const CONTAINERS = new Set(["blockquote", "list", "listItem", "code"]);
const PAIRED = new Set(["emphasis", "strong", "delete"]);
const MARKER = /(\d*)([-+*.)])([ \t]*)/;

/** Learns from the items that the list already had, or else from the list around it. */
function listHabits(tokens: readonly Token[], at: number, outer: Container["list"]): Container["list"] {
  const own: Token[] = [];
  for (let index = at + 1, depth = 0, token; depth >= 0 && (token = tokens[index]); index++) {
    if (token.of === "list" && token.role !== "gap") depth += token.role === "open" ? 1 : -1;
    else if (depth === 0 && token.typed !== undefined) own.push(token);
  }
  const number = tokens[at]?.count;
  const items = own.filter((token) => token.of === "listItem" && token.role === "open");
  const gap = own.find((token) => token.of === "list" && token.role === "gap")?.typed ?? "";
  const inherited = (outer?.number === undefined) === (number === undefined) ? outer?.marker : undefined;
  return {
    marker: (items.find((item) => !item.bare) ?? items[0])?.typed?.match(MARKER)?.slice(2).join("") ?? inherited,
    number,
    step: items.find((item) => item.count !== undefined)?.count ?? 1,
    gap: gap.split("\n").length > 2 ? "\n\n" : "\n",
    first: true,
  };
}

function itemMarker(token: Token, list: NonNullable<Container["list"]>): string {
  if (list.number !== undefined && !list.first) list.number += token.count ?? list.step;
  list.first = false;
  list.marker ??= token.printed.replace(/^\d/, "");
  const { marker, number } = list;
  return (token.typed ?? token.printed).replace(MARKER, (_, digits: string, _sign, space: string) => {
    const shown = number === undefined ? "" : digits && Number(digits) === number ? digits : number;
    return `${shown}${token.typed === undefined ? marker.padEnd(2) : marker.charAt(0) + space}`;
  });
}

/** Starts each line in `text` with `indent`, in place of an indentation `width` wide. */
function indented(text: string, width: number, indent: string, endsBare: boolean): string {
  return text.replace(new RegExp(String.raw`\n[ \t>]{0,${width}}`, "g"), (old: string, at: number) => {
    const next = text[at + old.length];
    return `\n${(next === undefined ? endsBare : next === "\r" || next === "\n") ? indent.trimEnd() : indent}`;
  });
}

/**
 * Joins tokens into text. One from the file keeps its spelling, unless its container has moved or its list has been
 * renumbered. `measure` hears the indentation in force at each token.
 */
export function print(tokens: readonly Placed[], ending: string, measure?: (token: Placed, indent: string) => void) {
  const root: Container = { indent: "" };
  const containers: Container[] = [];
  const openers = new Map<string | undefined, string[]>();
  let output = "";
  let line = "";

  tokens.forEach((token, at) => {
    const { indent, list } = containers.at(-1) ?? root;
    const { role, of = "text", typed } = token;
    const next = tokens[at + 1];
    const bare = next?.role === "close" || next?.role === "line";
    measure?.(token, indent);

    let text = typed ?? token.printed;
    if (role === "open" && of === "listItem" && list) text = itemMarker(token, list);
    else if (role === "gap" && list && typed === undefined) text = list.gap;
    else if (role === "open" && PAIRED.has(of)) openers.set(of, [...(openers.get(of) ?? []), text]);
    else if (role === "close" && PAIRED.has(of)) text = openers.get(of)?.pop() ?? text;

    if (role === "open" && (of === "listItem" || of === "heading" || of === "blockquote")) {
      if (bare && typed === undefined) text = text.trimEnd();
      else if (!bare && token.bare && !text.endsWith(" ")) text += " ";
    }
    if (text.includes("\n")) {
      const endsBare = role === "line" && bare;
      if (typed === undefined) text = indented(text, 0, indent, endsBare).replaceAll("\n", ending);
      else if (!measure && (token.indent !== indent || (token.bare && role === "line" && !bare))) {
        text = indented(text, token.indent?.length ?? 0, indent, endsBare);
      }
    }
    output += text;
    line = text.includes("\n") ? text.slice(text.lastIndexOf("\n") + 1) : line + text;

    if (role === "close" && CONTAINERS.has(of)) containers.pop();
    else if (role === "open" && CONTAINERS.has(of)) {
      const outer = containers.findLast((each) => each.list)?.list;
      const content = line.replace(/(?:`{3}|~{3}).*/, "").replace(/[^>\t]/g, " ");
      containers.push({ indent: content, list: of === "list" ? listHabits(tokens, at, outer) : undefined });
    }
  });
  return output;
}
