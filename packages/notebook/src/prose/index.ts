export { Markdown } from "./markdown/Markdown.tsx";
export { type Definitions } from "./markdown/parse.ts";
