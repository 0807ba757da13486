export * from "./accessibility.ts";
export * from "./chromium.ts";
export * from "./kernel.ts";
export * from "./notebook.ts";
