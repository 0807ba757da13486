export * from "./command.ts";
export * from "./gate.ts";
export * from "./markdown.ts";
export * from "./project.ts";
export * from "./waiting.ts";
export * from "./claude/index.ts";
