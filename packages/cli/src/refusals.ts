import { existsSync } from "node:fs";
import { nearest } from "@lanebook/document";
import type { Refusal } from "@lanebook/kernel";
import { refuse } from "./command.ts";
import { describeProblems, reportProblem } from "./output/problems.ts";
import { printError, printJson } from "./output/streams.ts";
import { styleFor } from "./output/style.ts";
import { COMMANDS } from "./table.ts";

export function printRefusal(refusal: Refusal, args: string[]): void {
  const { problems } = mistypedCommand(args[0]) ?? refusal;
  if (args.includes("--json")) printJson({ problems: problems.map(reportProblem) });
  printError(describeProblems(problems, styleFor(process.stderr)));
}

/** A word that is no command goes to the default one, whose refusal would only puzzle. */
function mistypedCommand(word = ""): Refusal | undefined {
  const names = COMMANDS.map(({ usage }) => usage.replace(/ .*/, ""));
  if (!/^[a-z]+$/i.test(word) || names.includes(word) || existsSync(word)) return undefined;
  const meant = nearest(word, names);
  return meant ? refuse("usage", `there is no command "${word}"`, `Did you mean "lanebook ${meant}"?`) : undefined;
}
