export type * from "./model.ts";
export { nearest } from "./diagnostics/nearest.ts";
export { codeFrame, type Position, positionAt } from "./diagnostics/position.ts";
export { COMMON_OPTIONS, isContainer, isKind, KIND_NAMES, KINDS, optionOf } from "./kinds/table.ts";
export type { KindDefinition, OptionDefinition, OptionName, OptionType } from "./kinds/table.ts";
export { LIMITS } from "./limits.ts";
export * from "./edits/index.ts";
export { createParser, type Parser } from "./incremental/reparse.ts";
export { checkExpectations } from "./graph/expectations.ts";
export { parsePipeline } from "./parse.ts";
export { LANGUAGES } from "./cells/body.ts";
export { isId, slug } from "./cells/ids.ts";
export { checkInput, resolveValues } from "./frontmatter/inputs.ts";
export { resolveOptions } from "./kinds/check.ts";
export { referencesIn } from "./values/expression.ts";
export { FIELDS } from "./values/references.ts";
export { parseDuration, parseList } from "./values/scalars.ts";
export {
  type Conversion,
  type Converted,
  type ExportFormat,
  exportPipeline,
  importPipeline,
} from "./exchange/index.ts";
export { DEFAULTABLE } from "./frontmatter/frontmatter.ts";
