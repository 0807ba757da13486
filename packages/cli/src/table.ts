import type { CommandSpec } from "./command.ts";
import { wholeNumber } from "./flags.ts";

/**
 * Every command, in the order of the help. Each loads its code only when it runs:
 * `{ usage: "graph [file]", help: "…", flags: [JSON_FLAG], load: async () => (await import("./commands/graph.ts")).graph }`
 */
export const COMMANDS: CommandSpec[] = [
  {
    usage: "open [path]",
    help: "open the notebook on a pipeline or a folder (the default command)",
    isDefault: true,
    flags: [
      { flag: "--port <n>", help: "the port to listen on; 0 picks a free one", parse: wholeNumber(0, 65535) },
      { flag: "--no-browser", help: "only print the address" },
    ],
    load: async () => (await import("./commands/open.ts")).open,
  },
];
