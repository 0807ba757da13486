import type { Refusal, StoreError } from "@lanebook/kernel";
import { Command, CommanderError, Option } from "commander";
import { version } from "../../../package.json";
import { type CommandSpec, type Ending, EXIT, refuse } from "./command.ts";
import { COMMANDS } from "./table.ts";

function register(program: Command, spec: CommandSpec, end: (ending: Ending) => void): void {
  const command = program.command(spec.usage, { isDefault: spec.isDefault }).description(spec.help);
  for (const { flag, help, parse, choices, conflicts, default: fallback } of spec.flags ?? []) {
    const option = new Option(flag, help).conflicts(conflicts ?? []);
    if (parse) option.argParser((text, previous) => parse(text, previous as never));
    if (choices) option.choices(choices);
    if (fallback !== undefined) option.default(fallback);
    command.addOption(option);
  }
  command.action(async (...args) => end(await (await spec.load())(...(args as never[]))));
}

async function dispatch(args: string[]): Promise<Ending> {
  let ending: Ending = EXIT.succeeded;
  const program = new Command("lanebook")
    .description("Run markdown runbooks whose cells are shell, Claude Code, git and approvals")
    .version(version)
    .exitOverride()
    .configureOutput({ outputError() {} });
  for (const spec of COMMANDS) register(program, spec, (result) => (ending = result));
  try {
    await program.parseAsync(args, { from: "user" });
    return ending;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return EXIT.succeeded;
    if (error.code === "commander.help") return EXIT.nothingRan;
    const named = program.commands.some((command) => command.name() === args[0]) ? `${args[0]} ` : "";
    const message = error.message.replace(/^error: /, "").replace("\n", " ");
    return refuse("usage", message, `See "lanebook ${named}--help".`);
  }
}

/** The store's errors are for the person to put right. Its class is not imported, to keep this chunk small. */
function refusalFor(error: unknown): Refusal | undefined {
  if (!(error instanceof Error) || error.name !== "StoreError") return undefined;
  const { code, message, fix, run } = error as StoreError;
  return refuse(code, message, run === undefined ? fix : `${fix} Then carry on with: lanebook resume ${run}`);
}

async function refusalForFault(error: unknown): Promise<Refusal> {
  return (await import("./faults.ts")).noteFault(error, process.argv[2]);
}

async function main(args: string[]): Promise<number> {
  let status: number = EXIT.nothingRan;
  const outcome = await dispatch(args).catch((error: unknown) => {
    const refusal = refusalFor(error);
    // Status 2 promises that nothing ran.
    if (!refusal || (error as StoreError).run !== undefined) status = EXIT.failed;
    if (refusal) return refusal;
    return refusalForFault(error);
  });
  if (typeof outcome === "number") return outcome;
  const { printRefusal } = await import("./refusals.ts");
  printRefusal(outcome, args);
  return status;
}

// Node would end the process at once too, but leave nothing in the log.
process.once("uncaughtException", (error) => {
  void refusalForFault(error)
    .then(({ problems: [problem] }) => console.error(`${problem?.message}\n${problem?.fix}`))
    .finally(() => process.exit(EXIT.failed));
});

// Winding down would have SQLite merge and delete its log, which takes four syncs with the next start. After a short
// command that is a large share of its time, so the log is left for a longer one, or SQLite itself, to merge.
process.once("beforeExit", () => process.uptime() < 1 && process.exit());

void main(process.argv.slice(2)).then((status) => (process.exitCode = status));
