export { bodyLocator, bodyOf, setBody, setLanguage } from "./body.ts";
export { frontmatterOf, renameValue, setFrontmatter } from "./frontmatter.ts";
export { lineEnding, replaceLines, toLf, trimBlankLines, trimLines, withEndings } from "./lines.ts";
export { freshId, idProblem, renameCell, setTitle } from "./names.ts";
export { optionsKind, setOption } from "./options.ts";
export { applyPatches, invertPatches, narrowPatch, type Patch, shiftOf, slice, sortPatches } from "./patch.ts";
export { type CellDraft, type OptionValue, printCell, printPipeline } from "./print.ts";
export {
  copyBlocks,
  deleteBlocks,
  duplicateBlocks,
  type Edit,
  fenceToCell,
  insertCell,
  moveBlocks,
  pasteBlocks,
  unwrapCell,
  wrapBlocks,
} from "./structure.ts";
export { type Rewiring, waitsOf } from "./waits.ts";
export { addCell, groupAsParallel, type Placement, removeEdge, setEdge } from "./wiring.ts";
export type { YamlValue } from "./yaml.ts";
