export type * from "./model.ts";
export { nearest } from "./diagnostics/nearest.ts";
export { codeFrame, type Position, positionAt } from "./diagnostics/position.ts";
export { COMMON_OPTIONS, isContainer, isKind, KIND_NAMES, KINDS, optionOf } from "./kinds/table.ts";
export type { KindDefinition, OptionDefinition, OptionName, OptionType } from "./kinds/table.ts";
export { LIMITS } from "./limits.ts";
export * from "./edits/index.ts";
