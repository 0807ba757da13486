import { quote } from "../diagnostics/reporter.ts";
import type { Reference, Script } from "../model.ts";
import type { Excerpt } from "../syntax/excerpt.ts";
import { type Dollar, readBash } from "./bash.ts";
import {
  bind,
  looksOurs,
  matchAt,
  type Mention,
  PLAIN_NAME,
  readMention,
  reportUnknown,
  type Scope,
} from "./references.ts";
import { warnOfMissingBraces } from "./template.ts";

export interface ReadScript {
  script: Script;
  /** Those that were renamed, and the plain names too. */
  references: Reference[];
}

interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Commands that hand their quoted text to something that expands it later, from the environment. */
const EXPANDS_LATER = /^(?:(?:ba|z|da)?sh|trap|envsubst|eval|xargs|find|watch|timeout|env)$/;

const SLIPS = {
  continuation: "A space follows this backslash, so bash would run the next line as a command of its own.",
  delimiter: "With spaces beside it this does not end the heredoc, so the rest of the script would not run.",
};

/** Renames each reference that bash cannot spell to a variable, so that no value ever becomes script text. */
export function readBashScript(excerpt: Excerpt, scope: Scope): ReadScript {
  const { text } = excerpt;
  const script: Script = { interpreter: "bash", code: text, variables: [], exported: [] };
  const references: Reference[] = [];
  if (!/[$\\]|<<|export/.test(text)) return { script, references };

  const { dollars, exported, slips } = readBash(text);
  for (const { type, start, end } of slips)
    scope.report.error("stray-space", excerpt.locate(start, end), SLIPS[type], "Remove the spaces.");
  const names = new Map<string, string>();
  const variableFor = (reference: Reference, fallback?: string) => {
    const key = JSON.stringify([
      reference.to === "cell" ? [reference.id, reference.field] : reference.name,
      reference.path,
      fallback,
    ]);
    const name = names.get(key) ?? `__lanebook_${names.size + 1}`;
    if (!names.has(key))
      script.variables.push({ name, reference: fallback === undefined ? reference : { ...reference, fallback } });
    names.set(key, name);
    return name;
  };

  const edits: Edit[] = [];
  for (const dollar of dollars) {
    const found = findReference(excerpt, dollar, scope);
    if (!found) continue;
    const { reference, start, end } = found;
    if (dollar.inert) {
      warnOfInert(reference, dollar, scope);
      continue;
    }
    if (dollar.evaluated || isComparedAsNumber(text, dollar, end)) warnOfEvaluation(reference, dollar, scope);
    const { close } = dollar;
    references.push(reference);
    if (isPlain(reference)) continue;
    if (close === undefined) {
      scope.report.error(
        "bad-reference",
        reference.span,
        `The reference ${quote(reference.text)} is not finished.`,
        "End it with `}`.",
      );
    } else if (text[end] === "[" || text[end] === ".") {
      const fix = "A path has only `.name` and `[0]` steps. To loop over a value, use `each`, or read its `.file`.";
      scope.report.error("bad-reference", reference.span, `${quote(reference.text)} is no path into the value.`, fix);
    } else if (!text.startsWith(":-", end)) edits.push({ start, end, text: variableFor(reference) });
    else if (matchAt(/[^$`\\"'~}]*/y, text, end)?.length === close - end) {
      reference.fallback = text.slice(end + 2, close);
      edits.push({ start, end: close, text: variableFor(reference, reference.fallback) });
    } else {
      // Bash must expand this fallback, but only for a missing value and not, as `:-` would, for an empty one.
      // The second variable is empty only when the value is there and empty.
      reference.fallback = "";
      edits.push({
        start,
        end: end + 2,
        text: `${variableFor(reference, "")}:-\${${variableFor(reference, "missing")}:+`,
      });
      edits.push({ start: close, end: close, text: "}" });
    }
  }
  return { script: { ...script, code: applyEdits(text, edits), exported }, references };
}

/** `[[ a -lt b ]]` takes both sides as arithmetic. */
function isComparedAsNumber(text: string, { at, close, command }: Dollar, end: number): boolean {
  if (command !== "[[") return false;
  const after = matchAt(/"? +-(?:eq|ne|[lg][te]) /y, text, close === undefined ? end : close + 1);
  return after !== undefined || / -(?:eq|ne|[lg][te]) +"?$/.test(text.slice(Math.max(0, at - 20), at));
}

/** A name that is a shell variable as it stands. */
const isPlain = (reference: Reference) => reference.to === "name" && reference.path.length === 0;

/** The reference at a `$`, and where its head and path are. */
function findReference(excerpt: Excerpt, dollar: Dollar, scope: Scope) {
  const { text } = excerpt;
  const start = dollar.bare ? dollar.at : dollar.at + (matchAt(/\$\{[#!]?/y, text, dollar.at)?.length ?? 1);
  const braced = start > dollar.at + 1;
  let mention: Mention | undefined = braced ? readMention(text, start) : undefined;
  // Without a field, `${a-b}` and `${a[0]}` are bash's own, on the variable `a`.
  if (
    typeof mention?.path[0] !== "string" &&
    !(mention?.path.length && bind(mention, "", excerpt.locate(0, 0), scope))
  ) {
    const head = matchAt(PLAIN_NAME, text, start);
    mention = head === undefined ? undefined : { head, path: [], end: start + head.length };
    if (!braced && !dollar.inert && !dollar.bare) warnOfMissingBraces(excerpt, dollar.at, scope);
  }
  if (!mention) return undefined;
  const end = (dollar.close ?? (braced && text[mention.end] === "}" ? mention.end : mention.end - 1)) + 1;
  const span = excerpt.locate(dollar.at, end);
  const reference = bind(mention, text.slice(dollar.at, end), span, scope);
  if (reference) return { reference, start, end: mention.end };

  const isLostItem = mention.head === "item" && mention.path.length > 0;
  if (!dollar.inert && (looksOurs(mention, scope) || isLostItem)) reportUnknown(mention, span, scope);
  return undefined;
}

function warnOfInert(reference: Reference, { inert, command }: Dollar, scope: Scope): void {
  if (isPlain(reference) && EXPANDS_LATER.test(command)) return;
  const fix =
    inert === "single quotes" ? "Use double quotes around it." : "Take the quotes off the heredoc's delimiter.";
  scope.report.warn(
    "unexpanded-reference",
    reference.span,
    `${quote(reference.text)} stays as typed inside ${inert}.`,
    fix,
  );
}

function warnOfEvaluation(reference: Reference, { evaluated }: Dollar, scope: Scope): void {
  // These are numbers that we make ourselves.
  const counted = reference.to === "cell" ? reference.field === "exit" : scope.numbers.has(reference.name);
  if (counted || reference.path.at(-1) === "length") return;
  scope.report.warn(
    "evaluated-reference",
    reference.span,
    `${evaluated === "eval" ? "`eval`" : "Bash arithmetic"} can run the value of ${quote(reference.text)} as code.`,
    evaluated === "eval"
      ? "Pass it as an argument instead."
      : "Put it in a variable, and check that it is a number first.",
  );
}

function applyEdits(text: string, edits: Edit[]): string {
  let edited = "";
  let from = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    edited += text.slice(from, edit.start) + edit.text;
    from = edit.end;
  }
  return edited + text.slice(from);
}

/** Code for another interpreter is never changed, so a cell's field in it is most likely a mistake. */
export function readForeignScript(excerpt: Excerpt, interpreter: Script["interpreter"], scope: Scope): ReadScript {
  const { text } = excerpt;
  for (let at = text.indexOf("${"); at >= 0; at = text.indexOf("${", at + 2)) {
    const mention = readMention(text, at + 2);
    const reference = mention && bind(mention, text.slice(at, mention.end + 1), excerpt.locate(at, mention.end), scope);
    if (reference?.to !== "cell") continue;
    scope.report.warn(
      "unexpanded-reference",
      reference.span,
      `${quote(reference.text)} stays as typed: references work in bash only.`,
      `Pass it with ${quote(`stdin=${reference.id}.${reference.field}`)}, or in an \`env.NAME\` option.`,
    );
  }
  return { script: { interpreter, code: text, variables: [], exported: [] }, references: [] };
}
