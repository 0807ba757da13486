import { type Hunk, hunksBetween } from "../hunks.ts";
import type { Placed } from "./print.ts";
import type { Merged } from "./remedies.ts";
import type { Token } from "./tokens.ts";

const keysOf = (tokens: readonly Token[]) => tokens.map(({ key }) => key);

/**
 * An insertion or a deletion among like things, such as a row among rows, could stand in several places. Starting it
 * at a gap keeps the neighbours whole, with their own padding and markers.
 */
function startingAtGap(hunk: Hunk, before: readonly Token[], after: readonly Token[], limit: number): Hunk {
  const inserts = hunk.from === hunk.to;
  if (!inserts && hunk.newFrom !== hunk.newTo) return hunk;
  const [tokens, from, to] = inserts ? [after, hunk.newFrom, hunk.newTo] : [before, hunk.from, hunk.to];
  for (let by = 0; hunk.to + by <= limit; by++) {
    if (tokens[from + by]?.role === "gap" || tokens[from + by]?.role === "line") {
      return { from: hunk.from + by, to: hunk.to + by, newFrom: hunk.newFrom + by, newTo: hunk.newTo + by };
    }
    if (tokens[from + by]?.key !== tokens[to + by]?.key) break;
  }
  return hunk;
}

/** For each token of `after`, the index of the token of `before` that it is, or -1. */
function align(before: readonly Token[], after: readonly Token[]): number[] {
  const hunks = hunksBetween(keysOf(before), keysOf(after));
  const origins: number[] = [];
  let from = 0;
  hunks.forEach((found, index) => {
    const hunk = startingAtGap(found, before, after, hunks[index + 1]?.from ?? before.length);
    while (origins.length < hunk.newFrom) origins.push(from++);
    while (origins.length < hunk.newTo) origins.push(-1);
    from = hunk.to;
  });
  while (origins.length < after.length) origins.push(from++);
  return origins;
}

function markNear(tokens: Merged[], edits: number[]): void {
  for (const edit of edits) {
    for (const step of [-1, 1]) {
      for (let at = step < 0 ? edit - 1 : edit, token; (token = tokens[at]) && !token.added; at += step) {
        token.near = true;
        if (token.role === "gap" || ((token.role === "text" || token.role === "code") && token.key !== " ")) break;
      }
    }
  }
}

/**
 * Carries the edit from `before` to `after` over to `typed`, the file's own tokens for `before`. Those may have some
 * that `before` lacks, such as the brackets of an autolink, and they stay unless the edit removes what is around them.
 * `inside` puts new text before such a closing token.
 */
export function transfer(typed: readonly Placed[], before: readonly Token[], after: readonly Token[], inside: boolean) {
  const inFile = align(typed, before);
  const inBefore = align(before, after);
  const accounted = new Set(inFile);
  const merged: Merged[] = [];
  const edits: number[] = [];
  let done = 0;

  const keepExtras = (wanted: (token: Token) => boolean) => {
    for (let token; (token = typed[done]) && !accounted.has(done) && wanted(token); done++) merged.push({ ...token });
  };
  const skipTo = (index: number) => {
    keepExtras(() => true);
    if (done >= index) return;
    edits.push(merged.length);
    let end = index;
    while (!accounted.has(end - 1)) end--;
    done = end;
    keepExtras(() => true);
  };

  after.forEach((token, index) => {
    const origin = inBefore[index] ?? -1;
    const at = inFile[origin] ?? -1;
    const own = typed[at];
    if (own) {
      skipTo(at);
      // An escape means nothing in code.
      merged.push(own.role === token.role ? { ...own, printed: token.printed } : { ...token });
      done = at + 1;
    } else if (origin < 0) {
      if (!inside) keepExtras(({ role }) => role === "close");
      edits.push(merged.length, merged.push({ ...token, bare: false, added: true }));
    }
  });
  skipTo(typed.length);
  markNear(merged, edits);
  return merged;
}
