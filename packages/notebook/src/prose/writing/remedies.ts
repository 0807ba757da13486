import type { Placed } from "./print.ts";

/** A token of the edited text, and how close it is to an edit. */
export interface Merged extends Placed {
  added?: boolean;
  /** Only spaces and syntax lie between it and an edit. */
  near?: boolean;
}

/** A token among its neighbours. `edited` is true all through a paragraph, heading or fence that holds an edit. */
interface Spot {
  token: Merged;
  at: number;
  tokens: readonly Merged[];
  edited: boolean;
}

/** Gives a token another spelling, or `OURS` for the default one, or leaves it alone. */
export type Remedy = (spot: Spot) => string | typeof OURS | false | undefined;

const OURS = Symbol("our spelling");
const LEAVES = new Set(["paragraph", "heading", "tableCell", "code"]);
const STYLES = new Set(["emphasis", "strong", "delete"]);
const PUNCTUATION = /^[!-/:-@[-`{-~]$/;
const WORD = /^[\p{L}\p{N}]$/u;

const spelling = (token: Merged | undefined) => token?.typed ?? token?.printed ?? "";
const escaped = ({ token }: Spot) => token.role === "text" && PUNCTUATION.test(spelling(token)) && `\\${token.key}`;
const isStyle = (token: Merged | undefined) => STYLES.has(token?.of ?? "");
const isSyntax = ({ role }: Merged) => role === "open" || role === "close";
const isInline = (token: Merged) => isStyle(token) || /^(?:link|inlineCode)/.test(token.of ?? "");
const isWrap = (token: Merged) => token.key === " " && spelling(token).includes("\n");

function mayOpenMarkup({ token, at, tokens }: Spot): boolean {
  const [before = "", after = ""] = [tokens[at - 1]?.key, tokens[at + 1]?.key];
  if (token.key === "_") return !WORD.test(before) || !WORD.test(after);
  if (token.key === "!") return after.startsWith("<link");
  return token.key === "#" ? after.endsWith(">") : /^[\\`*[<~&]$/.test(token.key);
}

function startsLine({ at, tokens }: Spot): boolean {
  let before = at - 1;
  if (/^[.)]$/.test(tokens[at]?.key ?? "")) while (/^\d$/.test(tokens[before]?.key ?? "")) before--;
  const token = tokens[before];
  return token?.key === "<p" || spelling(token).includes("\n") || token?.of === "break";
}

function isLastOpenerBeforeEdit(spot: Spot): boolean {
  if (!mayOpenMarkup(spot)) return false;
  for (let at = spot.at + 1, token; (token = spot.tokens[at]) && !LEAVES.has(token.of ?? ""); at++) {
    if (token.added || token.near) return true;
    if (token.role === "text" && mayOpenMarkup({ ...spot, token, at })) return false;
  }
  return Boolean(spot.token.near);
}

/** Emphasis cannot end in punctuation right before a letter, but it can before an entity that stands for one. */
function entityBesideStyle({ token, at, tokens }: Spot, always: boolean): string | false {
  const beside = (step: 1 | -1, role: string) => {
    const [mark, inner] = [tokens[at + step], tokens[at + 2 * step]];
    return isStyle(mark) && mark?.role === role && (always || !WORD.test(inner?.key ?? ""));
  };
  const needed = token.role === "text" && WORD.test(token.key) && (beside(1, "open") || beside(-1, "close"));
  return needed && `&#${token.key.codePointAt(0)};`;
}

/** Ways to make a text mean what the editor shows, when the plain spelling does not. The least intrusive is first. */
export const REMEDIES: Remedy[] = [
  (spot) => spot.edited && startsLine(spot) && escaped(spot),
  (spot) => spot.token.added && mayOpenMarkup(spot) && escaped(spot),
  (spot) => spot.edited && isLastOpenerBeforeEdit(spot) && escaped(spot),
  (spot) => spot.token.added && escaped(spot),
  ({ token }) => token.near && isWrap(token) && " ",
  ({ token }) => token.near && token.role === "gap" && token.of !== "list" && OURS,
  ({ token }) => token.near && isSyntax(token) && isInline(token) && OURS,
  ({ token, edited }) => edited && isSyntax(token) && token.of === "linkReference" && OURS,
  ({ token, edited }) => edited && isSyntax(token) && isInline(token) && OURS,
  (spot) => spot.edited && entityBesideStyle(spot, false),
  (spot) => spot.edited && (mayOpenMarkup(spot) || spot.token.key === "]") && escaped(spot),
  ({ token, edited }) => edited && isWrap(token) && " ",
  ({ token, edited }) => edited && token.role !== "text" && token.role !== "code" && !isInline(token) && OURS,
  ({ token }) => token.role !== "text" && token.role !== "code" && token.role !== "whole" && !isInline(token) && OURS,
  ({ token }) => token.role === "gap" && token.of === "listItem" && `\n\n`,
  (spot) => spot.edited && escaped(spot),
  ({ token, edited }) => edited && token.of === "emphasis" && "_",
  (spot) => spot.edited && entityBesideStyle(spot, true),
];

export function applyRemedies(tokens: readonly Merged[], remedies: readonly Remedy[]): readonly Merged[] {
  if (remedies.length === 0) return tokens;
  const edited = tokens.map(() => false);
  let leaf = 0;
  tokens.forEach((token, at) => {
    if (!LEAVES.has(token.of ?? "")) return;
    if (token.role === "open") leaf = at;
    else if (tokens.slice(leaf, at + 1).some((each) => each.added || each.near)) edited.fill(true, leaf, at + 1);
  });
  return remedies.reduce(
    (current, remedy) =>
      current.map((token, at) => {
        const text = remedy({ token, at, tokens: current, edited: edited[at] ?? false });
        return text ? { ...token, typed: undefined, printed: text === OURS ? token.printed : text } : token;
      }),
    tokens,
  );
}
