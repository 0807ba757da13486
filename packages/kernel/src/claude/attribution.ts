import { formatSome } from "@lanebook/engine";

/** Another cell that worked in the same tree at the same time. */
export interface Other {
  key: string;
  /** Those that its editing tools name. */
  files: ReadonlySet<string>;
  anyFile: boolean;
}

/** Of the files that changed while a cell ran, those that it is known to have changed, and what cannot be told. */
export function attribute(
  changed: string[],
  edited: ReadonlySet<string>,
  others: Other[],
): { claimed: string[]; doubts: string[] } {
  const isOthers = (path: string): boolean => others.some(({ files }) => files.has(path));
  const commanding = others.flatMap(({ key, anyFile }) => (anyFile ? key : []));
  const claimed = changed.filter((path) => edited.has(path) || (commanding.length === 0 && !isOthers(path)));
  const unknown = commanding.length > 0 ? changed.filter((path) => !edited.has(path) && !isOthers(path)) : [];
  const shared = claimed.filter(isOthers);
  const sharers = others.flatMap(({ key, files }) => (shared.some((path) => files.has(path)) ? key : []));

  const doubts: string[] = [];
  if (unknown.length > 0)
    doubts.push(`it or ${formatSome(commanding)}, at work in the same tree, changed ${formatSome(unknown)}`);
  if (shared.length > 0)
    doubts.push(`its diff of ${formatSome(shared)} may hold the edits of ${formatSome(sharers)} too`);
  return { claimed, doubts };
}
