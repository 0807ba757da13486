import type { CommandSpec } from "./command.ts";

/**
 * Every command, in the order of the help. Each loads its code only when it runs:
 * `{ usage: "graph [file]", help: "…", flags: [JSON_FLAG], load: async () => (await import("./commands/graph.ts")).graph }`
 */
export const COMMANDS: CommandSpec[] = [];
