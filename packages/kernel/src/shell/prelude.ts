import { writeFileSync } from "node:fs";
import type { ShellTask } from "@lanebook/engine";
import type { Secrets } from "../runners/runner.ts";
import { isCredentialName } from "../secrets/credentials.ts";
import { quote, REPORT_AS_IT_GOES, REPORT_ON_EXEC, REPORT_ON_EXIT } from "./bash.ts";
import { type CellEnvironment, isFixedAtStart, isLeftOut } from "./environment.ts";
import { functionIn, isShellName, type Variables } from "./exports.ts";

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

function setting(name: string, value: string | undefined): string[] {
  if (isFixedAtStart(name) || (isLeftOut(name) && name !== "BASH_ENV")) return [];
  const routine = functionIn(name);
  if (value === undefined) return [routine ? `unset -f ${routine}` : `unset -v ${name}`];
  return routine ? [`eval ${quote(routine + value)}`, `export -f ${routine}`] : [`export ${name}=${quote(value)}`];
}

function settings({ environment: { exported, oversized }, task }: Job, seat: Seat): string[] {
  const lines: string[] = [];
  for (const name of seat.environment.keys()) if (!exported.has(name)) lines.push(...setting(name, undefined));
  for (const [name, value] of exported) if (seat.environment.get(name) !== value) lines.push(...setting(name, value));
  for (const [name, value] of [...oversized, ...Object.entries(task.references)]) {
    if (isShellName(name)) lines.push(`${name}=${quote(value)}`);
  }
  return lines;
}

function input({ task: { stdin }, secrets }: Job, seat: Seat): string[] {
  if (!stdin) return [];
  if ("file" in stdin) return [`exec <${quote(stdin.file)}`];
  // A secret stays off the disk. Its writer is put in the background twice, out of reach of the script's own `wait`.
  if (secrets.mask(stdin.text) !== stdin.text) return [`exec < <(printf %s ${quote(stdin.text)} 2>/dev/null &)`];
  return [`exec <${quote(temporaryFile(seat, "stdin", stdin.text))}`];
}

function temporaryFile(seat: Seat, suffix: string, text: string): string {
  const path = `${seat.prefix}.${suffix}`;
  writeFileSync(path, text, { mode: 0o600 });
  return path;
}

function bashProgram(job: Job, seat: Seat): string[] {
  const { task, environment } = job;
  const { code } = task;
  const lines = [`__lanebook_reports=${quote(`${seat.prefix}.reports`)}`, `__lanebook_code=${quote(code)}`];
  if (environment.exported.get("BASH_ENV")) lines.push('[ ! -r "$BASH_ENV" ] || . "$BASH_ENV"');
  lines.push(`BASH_ARGV0=${quote(task.cell)} SECONDS=0`);
  if (changesNothing(job)) return lines;
  lines.push(REPORT_ON_EXIT);
  if (/\bexec\b/.test(code)) lines.push(REPORT_ON_EXEC);
  if (mayExport(task)) {
    const named = [...code.matchAll(/\bexport\b.*/g)].flatMap(([line]) => line.match(/\b[A-Za-z_]\w*/g) ?? []);
    lines.push(`__lanebook_names='${[...new Set(named.filter(isCredentialName))].join(" ")}'`);
    if (SOURCES.test(code) || /\s-\w*f/.test(code)) lines.push("__lanebook_functions=1");
    // Watching inside functions also makes them inherit RETURN and DEBUG traps, which changes code that has its own.
    if (!/\b(RETURN|DEBUG)\b/.test(code)) lines.push("set -T");
    lines.push(REPORT_AS_IT_GOES);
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

/** The message that turns a waiting bash into this job: its length in bytes, then the commands. */
export function preludeOf(job: Job, seat: Seat): string {
  const prefix = quote(seat.prefix);
  const text = [
    ...(seat.terminal ? [] : [`exec >${prefix}.stdout 2>${prefix}.stderr`]),
    ...settings(job, seat),
    `cd -- ${quote(job.cwd)}`,
    "unset OLDPWD",
    ...input(job, seat),
    ...(job.task.interpreter === "bash" ? bashProgram(job, seat) : otherProgram(job, seat)),
  ].join("\n");
  return `${Buffer.byteLength(text)}\n${text}`;
}
