let pending: (() => void) | undefined;

/** Notes typing that the editor shows and the document does not hold yet, or that there is none. */
export function holdTyping(commit: (() => void) | undefined): void {
  pending = commit;
}

/** Call it before reading the document's text to save, run or merge it. */
export function commitTyping(): void {
  const commit = pending;
  pending = undefined;
  commit?.();
}
