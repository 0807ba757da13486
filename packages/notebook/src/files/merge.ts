import { lineEnding, toLf, withEndings } from "@lanebook/document";
import { type Hunk, hunksBetween } from "../prose/hunks.ts";

/** Lines that both sides changed, each in its own way. */
export interface Clash {
  mine: string;
  theirs: string;
}

export type Choice = "mine" | "theirs" | "both";

/** The merged file in order: settled text, and clashes. */
export type Merge = (string | Clash)[];

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Changes to neighbouring lines merge. Two insertions in one place do not, since their order is unknown. */
function collide(region: { from: number; to: number }, hunk: Hunk): boolean {
  return hunk.from < region.to || (hunk.from === region.from && hunk.to === region.to);
}

/** Merges by whole lines. Anything finer could join two edits of a command into one that nobody wrote. */
export function mergeTexts(base: string, mine: string, theirs: string): Merge {
  if (mine === base || mine === theirs) return [theirs];
  if (theirs === base) return [mine];
  const ending = lineEnding(theirs);
  if (base.includes("\n") && theirs.includes("\n") && lineEnding(base) !== ending) {
    // A checkout that converts line endings has touched every line and changed none.
    [base, mine] = [withEndings(toLf(base), ending), withEndings(toLf(mine), ending)];
  }
  const lines = { base: linesOf(base), mine: linesOf(mine), theirs: linesOf(theirs) };
  const hunks = (["mine", "theirs"] as const)
    .flatMap((side) => hunksBetween(lines.base, lines[side]).map((hunk) => ({ ...hunk, side })))
    .sort((a, b) => a.from - b.from || a.to - b.to);

  const regions: { from: number; to: number; hunks: typeof hunks }[] = [];
  for (const hunk of hunks) {
    const last = regions.at(-1);
    if (last && collide(last, hunk)) {
      last.to = Math.max(last.to, hunk.to);
      last.hunks.push(hunk);
    } else regions.push({ from: hunk.from, to: hunk.to, hunks: [hunk] });
  }

  const merge: Merge = [];
  let done = 0;
  for (const region of regions) {
    const [myText, theirText] = (["mine", "theirs"] as const).map((side) => {
      const own = region.hunks.filter((hunk) => hunk.side === side);
      const [first, last] = [own[0], own.at(-1)];
      if (!first || !last) return undefined;
      return lines[side].slice(first.newFrom - (first.from - region.from), last.newTo + (region.to - last.to)).join("");
    });
    const clashes = myText !== undefined && theirText !== undefined && myText !== theirText;
    merge.push(lines.base.slice(done, region.from).join(""));
    merge.push(clashes ? { mine: myText, theirs: theirText } : (myText ?? theirText ?? ""));
    done = region.to;
  }
  return [...merge, lines.base.slice(done).join("")];
}

export const clashesIn = (merge: Merge): Clash[] => merge.filter((part) => typeof part !== "string");

export function settle(merge: Merge, choose: (clashIndex: number) => Choice): string {
  let index = 0;
  const pieces = merge
    .flatMap((part) => {
      if (typeof part === "string") return [part];
      const choice = choose(index++);
      return choice === "both" ? [part.mine, part.theirs] : [part[choice]];
    })
    .filter(Boolean);
  // A last line without its newline may no longer be the last.
  const ending = lineEnding(pieces.join(""));
  return pieces.map((text, at) => (at === pieces.length - 1 || text.endsWith("\n") ? text : text + ending)).join("");
}
