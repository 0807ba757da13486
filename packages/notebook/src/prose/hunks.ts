import { diffArrays } from "diff";

/** Items `from` to `to` of the old list became items `newFrom` to `newTo` of the new one. Ends are exclusive. */
export interface Hunk {
  from: number;
  to: number;
  newFrom: number;
  newTo: number;
}

/** Past this the lists have too little in common for the search to be worth its time. */
const MAX_EDITS = 1500;

/** The one hunk that holds every difference. If it could stand in several places, it takes the first. */
export function outerHunk(before: readonly string[], after: readonly string[]): Hunk | undefined {
  let [from, to, newTo] = [0, before.length, after.length];
  for (; to > 0 && newTo > 0 && before[to - 1] === after[newTo - 1]; to--) newTo--;
  while (from < to && from < newTo && before[from] === after[from]) from++;
  return to === 0 && newTo === 0 ? undefined : { from, to, newFrom: from, newTo };
}

export function hunksBetween(before: readonly string[], after: readonly string[]): Hunk[] {
  const outer = outerHunk(before, after);
  if (!outer) return [];
  const [removed, added] = [before.slice(outer.from, outer.to), after.slice(outer.newFrom, outer.newTo)];
  const parts = removed.length > 0 && added.length > 0 && diffArrays(removed, added, { maxEditLength: MAX_EDITS });
  if (!parts) return [outer];
  const hunks: Hunk[] = [];
  let { from, newFrom } = outer;
  for (const part of parts) {
    const to = part.added ? from : from + part.count;
    const newTo = part.removed ? newFrom : newFrom + part.count;
    const last = hunks.at(-1);
    if (part.added || part.removed) {
      if (last?.to === from && last.newTo === newFrom) Object.assign(last, { to, newTo });
      else hunks.push({ from, to, newFrom, newTo });
    }
    [from, newFrom] = [to, newTo];
  }
  return hunks;
}
