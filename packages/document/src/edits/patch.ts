import type { Span } from "../model.ts";

/** Replaces a span of the source. The patches of one edit all refer to the source before it, and never overlap. */
export interface Patch extends Span {
  text: string;
}

export function insertAt(offset: number, text: string): Patch {
  return { start: offset, end: offset, text };
}

export function replace({ start, end }: Span, text: string): Patch {
  return { start, end, text };
}

export function slice(source: string, span: Span): string {
  return source.slice(span.start, span.end);
}

/** Insertions at one offset keep their order, and come before a replacement that starts there. */
export function sortPatches(patches: readonly Patch[]): Patch[] {
  return patches.toSorted((a, b) => a.start - b.start || a.end - b.end);
}

export function applyPatches(source: string, patches: readonly Patch[]): string {
  let result = "";
  let done = 0;
  for (const { start, end, text } of sortPatches(patches)) {
    if (start < done || end < start || end > source.length) throw new RangeError(`Bad patch at ${start}-${end}`);
    result += source.slice(done, start) + text;
    done = end;
  }
  return result + source.slice(done);
}

/** The patches that take the patched text back to `source`. */
export function invertPatches(source: string, patches: readonly Patch[]): Patch[] {
  let shift = 0;
  return sortPatches(patches).map((patch) => {
    const start = patch.start + shift;
    shift += patch.text.length - (patch.end - patch.start);
    return { start, end: start + patch.text.length, text: slice(source, patch) };
  });
}

/** Replaces `span` with `text`, leaving alone what the two start and end with. Empty if they are equal. */
export function narrowPatch(source: string, span: Span, text: string): Patch[] {
  let { start, end } = span;
  let from = 0;
  let to = text.length;
  for (; start < end && from < to && source[start] === text[from]; start++) from++;
  for (; start < end && from < to && source[end - 1] === text[to - 1]; end--) to--;
  return start === end && from === to ? [] : [{ start, end, text: text.slice(from, to) }];
}

/** By how much the patches lengthen the source. */
export function shiftOf(patches: readonly Patch[]): number {
  return patches.reduce((sum, { start, end, text }) => sum + text.length - (end - start), 0);
}

/** The text of `span` once the patches, all of them inside it, are applied. */
export function patchedSlice(source: string, span: Span, patches: readonly Patch[]): string {
  return applyPatches(source, patches).slice(span.start, span.end + shiftOf(patches));
}
