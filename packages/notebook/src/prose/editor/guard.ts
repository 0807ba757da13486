import { applyPatches, createParser, type Patch, type Pipeline } from "@lanebook/document";

/** What a line needs in order to open or close a cell, or to hide one in a fence, a comment or frontmatter. */
const DANGEROUS = /::|<|-->|```|~~~|^\uFEFF?---/m;

const parser = createParser();
const errorsIn = ({ diagnostics }: Pipeline) => diagnostics.filter(({ severity }) => severity === "error").length;
const cellsOf = ({ byId }: Pipeline) =>
  Array.from(byId.values(), (cell) => `${cell.children.length} ${cell.definition}`);

function isHarmless(source: string, { start, end, text }: Patch): boolean {
  const lineStart = source.lastIndexOf("\n", start - 1) + 1;
  const lineEnd = source.indexOf("\n", end) + 1 || source.length;
  const before = source.slice(lineStart, lineEnd);
  const after = source.slice(lineStart, start) + text + source.slice(end, lineEnd);
  return (
    start > lineStart && !(text + source.slice(start, end)).includes("\n") && !DANGEROUS.test(`${before}\n${after}`)
  );
}

/** Whether an edit of prose leaves the pipeline as it is. With `mayAddCells`, it may also bring in whole cells. */
export function keepsCells(pipeline: Pipeline, patches: Patch[], mayAddCells = false): boolean {
  if (patches.every((patch) => isHarmless(pipeline.source, patch))) return true;
  const edited = parser.parse(applyPatches(pipeline.source, patches));
  const [before, after] = [cellsOf(pipeline), cellsOf(edited)];
  if (mayAddCells && after.length > before.length) {
    const kept = new Set(Array.from(edited.byId.values(), (cell) => cell.definition));
    return [...pipeline.byId.values()].every((cell) => kept.has(cell.definition));
  }
  const hasFrontmatter = ({ blocks }: Pipeline) => blocks[0]?.type === "frontmatter";
  return (
    before.join("\0") === after.join("\0") &&
    errorsIn(edited) <= errorsIn(pipeline) &&
    (mayAddCells || hasFrontmatter(edited) === hasFrontmatter(pipeline))
  );
}
