export { Account } from "./account.ts";
export type * from "./events.ts";
export { BAD_KEY, failure, finalFailure, OVER_BUDGET } from "./failures.ts";
export { type Ending, judge } from "./judge.ts";
export type { CliMessage, ControlResponse, HookRequest, ToolRequest } from "./messages.ts";
export { type CallRecord, StreamReader } from "./reader.ts";
export { answerSchema, type Shape } from "./schema.ts";
export { allowOption, EDIT_TOOLS, isActing, oneLine, onlyReads, toolSubject } from "./tools.ts";
