import type { Fence, Kind, Span } from "../model.ts";

/** A cell as the scan finds it: its lines and fences, with nothing read yet. */
export interface Chunk {
  kind: Kind;
  colons: number;
  indent: number;
  /** Whole lines, from the opening one to the closing one. */
  lines: Span;
  opening: Span;
  name: Span;
  /** The title and the attribute list, as typed. */
  header: string;
  inner: Span | undefined;
  optionsFence: Fence | undefined;
  body: Span | undefined;
  /** Code fences in the body of a cell that holds no cells. */
  fences: Fence[];
  /** The first line of such a body that is outside its fences and comments. */
  looseText: Span | undefined;
  closing: Span | undefined;
  /** A mistake in its fences has been reported, so further complaints about its body would only be noise. */
  broken: boolean;
  parent: Chunk | undefined;
  children: Chunk[];
}

export const isOptionsFence = (source: string, fence: Fence): boolean =>
  /^[ \t]*ya?ml[ \t]+options\s*$/i.test(source.slice(fence.marker.end, fence.content.start));
