import { oneOf, quote } from "../diagnostics/reporter.ts";
import { KINDS } from "../kinds/table.ts";
import type { Attribute, Cell } from "../model.ts";
import type { Scope } from "../values/references.ts";
import { SHELL_NAME, SHELL_NAME_RULE } from "../values/scalars.ts";
import { spanOf } from "./options.ts";

const REQUIRED = new Map(
  Object.values(KINDS).map(({ kind, options }) => [kind, [...options.values()].filter(({ required }) => required)]),
);

/** An option that would do nothing without another. */
const DEPENDENT = [
  ["cache", "watch", "Add `watch` with the globs of the files that it depends on, or `watch=none`."],
  ["ready", "background", "Add `background`."],
  ["rounds", "critiques", "Name the cell that it reviews with `critiques=id`."],
  ["merge", "worktree", "Add `worktree`."],
  ["setup", "worktree", "Add `worktree`, or make the command the first cell inside."],
] as const;

const EXCLUSIVE = [
  ["outputs", "schema"],
  ["background", "interactive"],
  ["background", "cache"],
  ["stdin", "interactive"],
  ["critiques", "choices"],
] as const;

/** Checks what options mean together. `written` has the cell's own attributes, and those that it inherits. */
export function checkRules(cell: Cell, written: Map<string, Attribute>, scope: Scope): void {
  const { report } = scope;
  const { options, syntax } = cell;
  const given = (name: keyof Cell["options"]) => (options[name] === false ? undefined : written.get(name));

  for (const { name, help } of REQUIRED.get(cell.kind) ?? []) {
    if (written.has(name)) continue;
    report.error(
      "missing-option",
      syntax.opening,
      `This ${cell.kind} cell needs ${quote(name)}.`,
      `Add ${quote(`${name}=…`)}: ${help.toLowerCase()}.`,
    );
  }
  if (cell.kind === "git" && !cell.script) checkGit(cell, written, scope);
  if (written.size === 0) return;

  for (const [name, needed, fix] of DEPENDENT) {
    const attribute = given(name);
    if (attribute && !given(needed))
      report.error("missing-option", attribute.key, `${quote(name)} needs ${quote(needed)}.`, fix);
  }
  for (const [one, other] of EXCLUSIVE) {
    const attribute = given(one) && given(other);
    if (attribute)
      report.error(
        "conflicting-options",
        attribute.key,
        `${quote(other)} cannot be used with ${quote(one)}.`,
        "Keep one of them.",
      );
  }

  const as = given("as");
  if (
    as &&
    options.as !== undefined &&
    (!SHELL_NAME.test(options.as) || options.as === "index" || options.as === "iteration")
  ) {
    report.error(
      "bad-value",
      spanOf(as),
      `An item cannot be named ${quote(options.as)}.`,
      `${SHELL_NAME_RULE} \`index\` and \`iteration\` are taken.`,
    );
  }
  const secrets = given("secrets");
  for (const name of options.secrets ?? []) {
    if (!secrets || scope.secrets.has(name)) continue;
    const fix = report.suggest(name, scope.secrets, "Add it to `secrets` in the frontmatter.");
    report.error("unknown-secret", spanOf(secrets), `There is no secret named ${quote(name)}.`, fix);
  }
  const choices = given("choices");
  const refusal = options.choices?.find((choice) => /^(?:no|reject|deny|abort|cancel)$/i.test(choice));
  if (choices && refusal) {
    const message = `Every choice is a yes, so the run would go on after ${quote(refusal)}.`;
    report.warn("refusing-choice", spanOf(choices), message, "Remove it: Reject is always offered.");
  }
}

function checkGit(
  { options: { action }, syntax, text }: Cell,
  written: Map<string, Attribute>,
  { report }: Scope,
): void {
  const missing = (what: string, fix: string) =>
    report.error("missing-option", syntax.opening, `This git cell needs ${what}.`, fix);
  if (!written.has("action")) {
    missing(
      "an action",
      `Add \`action=\` with ${oneOf(KINDS.git.options.get("action")?.choices ?? [])}, or give it a code fence.`,
    );
  } else if ((action === "branch" || action === "tag") && !written.has("name")) {
    missing(`the name of the ${action}`, "Add `name=…`.");
  } else if (action === "merge" && !written.has("from") && !written.has("name")) {
    missing("the branch to merge", "Add `from=…`.");
  } else if (action === "commit" && !text) {
    missing("a commit message", "Write it between `:::git{action=commit}` and a closing `:::`.");
  } else if (text && (action === "branch" || action === "push" || action === "pull")) {
    report.error(
      "unexpected-body",
      syntax.body ?? syntax.opening,
      `\`action=${action}\` takes no message.`,
      "Move the text out of the cell.",
    );
  }
}
