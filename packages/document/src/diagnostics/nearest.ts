import { distance } from "fastest-levenshtein";

const LONGEST_WORD = 100;

/** The candidate that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > LONGEST_WORD) return undefined;
  const typed = plain(word);
  let best: string | undefined;
  let least = (typed.length < 3 ? 0 : typed.length < 6 ? 1 : typed.length < 12 ? 2 : 3) + 1;
  for (const candidate of candidates) {
    const meant = plain(candidate);
    if (Math.abs(meant.length - typed.length) >= least) continue;
    let slips = distance(typed, meant);
    if (slips === 2 && isSwap(typed, meant)) slips = 1;
    if (slips < least) [best, least] = [candidate, slips];
  }
  return best;
}

const plain = (word: string) => word.toLowerCase().replace(/[-_]/g, "");

function isSwap(typed: string, meant: string): boolean {
  let at = 0;
  while (typed[at] === meant[at]) at++;
  return typed.slice(0, at) + typed.charAt(at + 1) + typed.charAt(at) + typed.slice(at + 2) === meant;
}
