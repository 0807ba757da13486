/* oxlint-disable no-control-regex -- control codes are what this file reads */
import Anser from "anser";
import type { CSSProperties } from "react";

/** A stretch of a row in one style. */
export interface Piece {
  text: string;
  style?: CSSProperties;
}

/** Titles, links and every code but a colour. A link keeps its text and leads nowhere. */
const OTHER_CODES =
  /\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b\[[0-?]*[ -/]*[@-ln-~]|\x1b[ -/]*[0-Z\\^-~]|[\0\x07\x0e\x0f]/g;

/** Rows as styled text. A colour carries from one row to the next, starting with the code `colour`. */
export function styleRows(rows: string[], colour = ""): Piece[][] {
  const reader = new Anser();
  let style: CSSProperties | undefined;
  const read = (text: string): Piece[] =>
    text.split(/(\x1b\[[\d;:]*m)/).flatMap((part, index) => {
      if (index % 2 === 0) return part ? [{ text: part, style }] : [];
      const entry = reader.ansiToJson(`${part}x`, { json: true, use_classes: true }).at(-1);
      style = entry && styleOf(entry);
      return [];
    });
  read(colour);
  return rows.map((row) => read(applyBackspaces(row.replace(OTHER_CODES, ""))));
}

function applyBackspaces(row: string): string {
  if (!row.includes("\b")) return row;
  const kept: string[] = [];
  for (const character of row) {
    if (character === "\b") kept.pop();
    else kept.push(character);
  }
  return kept.join("");
}

function styleOf({ fg, bg, fg_truecolor, bg_truecolor, decorations }: Anser.AnserJsonEntry): CSSProperties {
  const background = cssColour(bg, bg_truecolor);
  const lines = [
    decorations.includes("underline") && "underline",
    decorations.includes("strikethrough") && "line-through",
  ];
  return {
    // The named colours are tuned to be read on the page, so as backgrounds they take the page's colour for their text.
    color: background?.startsWith("var(") ? "var(--bg)" : cssColour(fg, fg_truecolor),
    background,
    fontWeight: decorations.includes("bold") ? 700 : undefined,
    fontStyle: decorations.includes("italic") ? "italic" : undefined,
    opacity: decorations.includes("dim") ? 0.65 : undefined,
    textDecoration: lines.filter(Boolean).join(" ") || undefined,
  };
}

function cssColour(name: string | null, trueColour: string): string | undefined {
  if (!name) return undefined;
  if (name === "ansi-truecolor") return `rgb(${trueColour})`;
  const index = /^ansi-palette-(\d+)$/.exec(name)?.[1];
  if (index === undefined) return `var(--${name.replace("bright-", "")})`;
  return `rgb(${Anser.ansiToJson(`\x1b[38;5;${index}mx`).at(-1)?.fg})`;
}
