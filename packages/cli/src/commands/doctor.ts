import { checkSetup, findProject, type SetupCheck } from "@lanebook/kernel";
import { type Ending, EXIT } from "../command.ts";
import { inertLine } from "../output/inert.ts";
import { print, printJson } from "../output/streams.ts";
import { styleFor } from "../output/style.ts";

export async function doctor({ json }: { json?: boolean }): Promise<Ending> {
  const checks = await checkSetup(findProject(process.cwd()));
  const ok = checks.every(({ status }) => status !== "error");
  if (json) printJson({ ok, checks });
  else print(checks.map(describe).join("\n"));
  return ok ? EXIT.succeeded : EXIT.failed;
}

function describe({ name, status, message, fix }: SetupCheck): string {
  const { green, yellow, red, dim } = styleFor(process.stdout);
  const icon = { ok: green("✓"), warning: yellow("!"), error: red("✗") }[status];
  return `${icon} ${name.padEnd(12)} ${inertLine(message)}${fix ? `\n${" ".repeat(15)}${dim(inertLine(fix))}` : ""}`;
}
