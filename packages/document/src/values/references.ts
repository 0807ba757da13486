import { oneOf, quote, type Reporter } from "../diagnostics/reporter.ts";
import type { CellId, Field, Reference, Span } from "../model.ts";

export const FIELDS: readonly Field[] = ["output", "lines", "log", "file", "status", "exit", "note"];

/** What a reference can name from one place in a document. */
export interface Scope {
  ids: ReadonlySet<CellId>;
  /** Inputs and variables. */
  declared: ReadonlySet<string>;
  /** Names whose values are sure to be numbers. */
  numbers: ReadonlySet<string>;
  secrets: ReadonlySet<string>;
  /** The items, `index` and `iteration` of the containers around. */
  locals: readonly string[];
  report: Reporter;
  /** Is told of each `$NAME` in a prompt that is not ours, which can be judged only once every export is known. */
  onUndeclared(name: string, span: Span): void;
}

/** A head and its steps, before it is known whether they are ours. */
export interface Mention {
  head: string;
  path: (string | number)[];
  end: number;
}

// Every character beyond ASCII is let in here, since only ids that exist are bound, and those have been checked.
const HEAD = /[\w\u00a1-\uffff-]+/y;
const STEP = /\.([\w\u00a1-\uffff-]+)|\[(\d{1,9})\]|\["([^"\n]{0,500})"\]|\['([^'\n]{0,500})'\]/y;
export const PLAIN_NAME = /[A-Za-z_]\w*/y;

export function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

export function readMention(text: string, at: number): Mention | undefined {
  const head = matchAt(HEAD, text, at);
  if (head === undefined) return undefined;
  const path: Mention["path"] = [];
  let end = (STEP.lastIndex = at + head.length);
  for (let step = STEP.exec(text); step; step = STEP.exec(text)) {
    path.push(step[1] ?? step[3] ?? step[4] ?? Number(step[2]));
    end = STEP.lastIndex;
  }
  return { head: normalId(head), path, end };
}

/** An accent may be stored with its letter or after it, and looks the same either way. */
export const normalId = (id: string): CellId => id.normalize();

export const isField = (step: unknown): step is Field => FIELDS.includes(step as Field);

export const isName = (name: string, scope: Scope): boolean => scope.locals.includes(name) || scope.declared.has(name);

/** The reference that a mention is, if it names something. */
export function bind({ head, path }: Mention, text: string, span: Span, scope: Scope): Reference | undefined {
  const [field] = path;
  if (isField(field) && scope.ids.has(head) && !scope.locals.includes(head)) {
    return { to: "cell", id: head, field, path: path.slice(1), text, span };
  }
  return isName(head, scope) ? { to: "name", name: head, path, text, span } : undefined;
}

/** Whether a mention that names nothing was still meant for us. `${HOME}` and `${user.name}` are not. */
export function looksOurs({ head, path: [first] }: Mention, scope: Scope): boolean {
  return isField(first) || (typeof first === "string" && scope.ids.has(head));
}

const LOCAL_HOMES = new Map([
  ["item", "an `each` without `as`"],
  ["index", "an `each`"],
  ["iteration", "a `loop`"],
]);

export function reportUnknown(
  { head, path: [first] }: Mention,
  span: Span,
  scope: Scope,
  asText = "write `\\$`",
): void {
  const { report } = scope;
  const error = (message: string, fix: string) => report.error("unknown-reference", span, message, fix);
  const home = LOCAL_HOMES.get(head);
  if (scope.ids.has(head)) {
    if (first === undefined)
      error(`${quote(head)} is a cell, not a value.`, `Name a field, such as ${quote(`${head}.output`)}.`);
    else {
      const fix = `Use ${oneOf(FIELDS)}. A part of its output is ${quote(`${head}.output.${first}`)}.`;
      error(`A cell has no field ${quote(String(first))}.`, report.suggest(String(first), FIELDS, fix));
    }
  } else if (home) error(`${quote(head)} exists only inside ${home}.`, "Move the cell, or use another value.");
  else if (isField(first)) {
    error(
      `There is no cell with the id ${quote(head)}.`,
      report.suggest(head, scope.ids, `Give the cell that you mean ${quote(`{#${head}}`)}.`),
    );
  } else if (scope.secrets.has(head)) {
    error(
      `${quote(head)} is a secret, which only a script can read.`,
      "Use it in a shell cell's code, or pass it to an AI cell with `secrets=`.",
    );
  } else {
    const names = [...scope.locals, ...scope.declared];
    const fix = `If it is plain text, ${asText}. Otherwise declare it under \`inputs\` or \`variables\`.`;
    error(`There is no input or variable named ${quote(head)}.`, report.suggest(head, names, fix));
  }
}
