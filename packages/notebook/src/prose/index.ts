export { Markdown } from "./markdown/Markdown.tsx";
export { collectDefinitions, type Definitions } from "./markdown/parse.ts";
