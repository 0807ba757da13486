import { writeFileSync } from "node:fs";
import type { ShellTask } from "@lanebook/engine";
import type { Secrets } from "../runners/runner.ts";
import { isCredentialName } from "../secrets/credentials.ts";
import { quote, REPORT_ON_EXEC, REPORT_ON_EXIT, reportAsItGoes } from "./bash.ts";
import { type CellEnvironment, isFixedAtStart, isLeftOut } from "./environment.ts";
import { functionIn, isShellName, type Variables } from "./exports.ts";
import { Message } from "./message.ts";

/** What a waiting bash is to become. */
export interface Job {
  task: ShellTask;
  cwd: string;
  environment: CellEnvironment;
  secrets: Secrets;
}

/** The shell that takes the job. */
export interface Seat {
  /** The start of the path of each of its pipes and files. */
  prefix: string;
  /** The environment that it started with. */
  environment: Variables;
  terminal?: boolean;
}

/** Well below the system's limit on one argument. */
const LONGEST_INLINE_CODE = 30_000;

const SOURCES = /\b(source|eval)\b|(^|[;&|{]|\b(then|do|else))[ \t]*\.[ \t]/m;
const EXECS = /(^|[;&|{)]|\b(then|do|else))[ \t]*(\w+=\S* +)*exec +[^\d<>& ]/m;
const EXPORTS = /\b(export|allexport)\b|\b(declare|typeset|local)\s+-\w*x|\bset\s+-\w*a/;

/** Whether the code may export something before it ends, which is worth watching for. */
export function mayExport({ interpreter, code }: ShellTask): boolean {
  return interpreter === "bash" && (EXPORTS.test(code) || SOURCES.test(code));
}

const PLAIN = /^[\w\s./:@%+,|&;<>#!"'-]*$/;
const SETS =
  /\b(export|unset|source|eval|declare|typeset|local|readonly|read|readarray|mapfile|printf|getopts|let|for|select|set|wait|trap|coproc|enable|fc)\b|(^|[\s|&;])\.\s/;

/** Whether the code can only run programs, like `npm test`. Such a cell need not report its environment. */
function changesNothing({ task, environment: { exported } }: Job): boolean {
  if (!PLAIN.test(task.code) || SETS.test(task.code.replace(/["']/g, ""))) return false;
  for (const name of exported.keys()) if (name.includes("BASH_")) return false;
  return true;
}

function setExport(message: Message, name: string, value: string | undefined): void {
  if (isFixedAtStart(name) || (isLeftOut(name) && name !== "BASH_ENV")) return;
  const routine = functionIn(name);
  if (value === undefined) message.run(routine ? `unset -f ${routine}` : `unset -v ${name}`);
  else if (routine) message.run(`eval ${quote(routine + value)}`, `export -f ${routine}`);
  else {
    message.assign(name, value);
    message.run(`export ${name}`);
  }
}

function setVariables(message: Message, { environment: { exported, oversized }, task }: Job, seat: Seat): void {
  for (const name of seat.environment.keys()) if (!exported.has(name)) setExport(message, name, undefined);
  for (const [name, value] of exported) if (seat.environment.get(name) !== value) setExport(message, name, value);
  for (const [name, value] of [...oversized, ...Object.entries(task.references)]) {
    if (isShellName(name)) message.assign(name, value);
  }
}

function setInput(message: Message, { task: { stdin }, secrets }: Job, seat: Seat): void {
  if (!stdin) return;
  if ("file" in stdin) return message.run(`exec <${quote(stdin.file)}`);
  if (secrets.mask(stdin.text) === stdin.text || stdin.text.includes("\0")) {
    return message.run(`exec <${quote(temporaryFile(seat, "stdin", stdin.text))}`);
  }
  // A secret stays off the disk. Its writer is put in the background twice, out of reach of the script's own `wait`.
  message.assign("__lanebook_input", stdin.text);
  message.run('exec < <(printf %s "$__lanebook_input" 2>/dev/null 3<&- &)', "unset __lanebook_input");
}

function temporaryFile(seat: Seat, suffix: string, text: string): string {
  const path = `${seat.prefix}.${suffix}`;
  writeFileSync(path, text, { mode: 0o600 });
  return path;
}

function bashProgram(job: Job, seat: Seat): string[] {
  const { task, environment } = job;
  const { code } = task;
  const lines = [`__lanebook_reports=${quote(`${seat.prefix}.reports`)}`];
  if (environment.exported.get("BASH_ENV")) lines.push('[ ! -r "$BASH_ENV" ] || . "$BASH_ENV"');
  lines.push(`BASH_ARGV0=${quote(task.cell)} SECONDS=0`);
  if (changesNothing(job)) return lines;
  lines.push(REPORT_ON_EXIT);
  if (EXECS.test(code)) lines.push(REPORT_ON_EXEC);
  if (mayExport(task)) {
    const named = [...code.matchAll(/\bexport\b.*/g)].flatMap(([line]) => line.match(/\b[A-Za-z_]\w*/g) ?? []);
    if (SOURCES.test(code) || /\s-\w*f/.test(code)) lines.push("__lanebook_functions=1");
    // Watching inside functions also makes them inherit RETURN and DEBUG traps, which changes code that has its own.
    const inFunctions = !/\b(RETURN|DEBUG)\b/.test(code);
    lines.push(reportAsItGoes([...new Set(named.filter(isCredentialName))], { inFunctions }));
  }
  return lines;
}

function otherProgram({ task: { interpreter, code } }: Job, seat: Seat): string[] {
  if (interpreter === "python") {
    // The project's modules can be imported, as from a script in its folder.
    return [
      'export PYTHONPATH="$PWD${PYTHONPATH:+:$PYTHONPATH}"',
      "if type python3 >/dev/null 2>&1 || ! type python >/dev/null 2>&1; then set python3; else set python; fi",
      `exec "$1" -u ${quote(temporaryFile(seat, "py", code))}`,
    ];
  }
  if (interpreter === "js") {
    // Code given as an argument finds the project's packages, which a file in the temporary folder would not.
    const script = code.length > LONGEST_INLINE_CODE ? temporaryFile(seat, "js", code) : `--eval=${code}\n`;
    return [
      `if type node >/dev/null 2>&1; then set node; else set ${quote(process.execPath)}; fi`,
      `exec "$1" ${quote(script)}`,
    ];
  }
  // The interpreter is started by name, since the temporary folder may not allow its files to be run.
  const words = (/^\s*#!(.*)/.exec(code)?.[1] ?? "").trim().split(/\s+/);
  return [`exec ${[...words, temporaryFile(seat, "script", code)].map(quote).join(" ")}`];
}

/** The message that turns a waiting bash into this job. */
export function preludeOf(job: Job, seat: Seat): string {
  const message = new Message();
  const isBash = job.task.interpreter === "bash";
  if (!seat.terminal) message.run(`exec >${quote(seat.prefix)}.stdout 2>${quote(seat.prefix)}.stderr`);
  if (isBash) message.assign("__lanebook_code", job.task.code);
  setVariables(message, job, seat);
  setInput(message, job, seat);
  message.run("exec 3<&-", `cd -- ${quote(job.cwd)}`, "unset OLDPWD");
  message.run(...(isBash ? bashProgram(job, seat) : otherProgram(job, seat)));
  return message.toString();
}
