export { lineEnding, replaceLines, toLf, trimBlankLines, trimLines, withEndings } from "./lines.ts";
export { applyPatches, invertPatches, narrowPatch, type Patch, slice, sortPatches } from "./patch.ts";
