import { attributesFromYaml } from "../cells/attributes.ts";
import { oneOf, quote, type Reporter } from "../diagnostics/reporter.ts";
import { checkValue } from "../kinds/check.ts";
import { KINDS, optionOf } from "../kinds/table.ts";
import type { Attribute, Frontmatter, Span } from "../model.ts";
import { excerptOf } from "../syntax/excerpt.ts";
import { Line } from "../syntax/lines.ts";
import { type Entry, readYaml } from "../syntax/yaml.ts";
import { SHELL_NAME, SHELL_NAME_RULE } from "../values/scalars.ts";
import { checkName, entriesOf, listOf, scalarOf, textOf } from "./entries.ts";
import { readInputs } from "./inputs.ts";

export interface Head {
  frontmatter: Frontmatter;
  defaults: Attribute[];
  /** Where the markdown starts. */
  end: number;
  /** Whole lines, both `---` included. */
  span?: Span;
}

const FRONTMATTER_KEYS = [
  "name",
  "description",
  "version",
  "estimate",
  "inputs",
  "variables",
  "secrets",
  "requires",
  "defaults",
  "budget",
  "concurrency",
  "triggers",
];
const INHERITING = ["shell", "ai", "git"] as const;

/** The options that `defaults` may set, by name. */
export const DEFAULTABLE = new Map(
  INHERITING.flatMap((kind) => [...KINDS[kind].options].filter(([, each]) => each.inherited)),
);

const emptyFrontmatter = (): Frontmatter => ({
  inputs: new Map(),
  variables: new Map(),
  secrets: [],
  requires: [],
  triggers: {},
});

export function readFrontmatter(source: string, report: Reporter): Head {
  const head: Head = { frontmatter: emptyFrontmatter(), defaults: [], end: source.startsWith("\uFEFF") ? 1 : 0 };
  const line = new Line(source, head.end);
  while (!line.done && line.blank) line.advance();
  if (line.only("-") !== 3) return head;
  const opening = line.span;
  const atTop = line.start === head.end;
  line.advance();
  const { start } = line;
  // Otherwise this may be a horizontal rule, unless one of our keys follows.
  const ours = FRONTMATTER_KEYS.includes(/^\w+(?=:)/.exec(line.text)?.[0] ?? "");
  if (!atTop && !ours) return head;
  while (
    !line.done &&
    !(line.indent === 0 && (line.only("-") === 3 || line.only(".") === 3 || line.text.startsWith("::")))
  )
    line.advance();
  if (line.done || line.text.startsWith("::")) {
    if (ours)
      report.error("unclosed-frontmatter", opening, "The frontmatter is never closed.", "End it with a line of `---`.");
    return head;
  }
  head.end = line.next;
  head.span = { start: 0, end: line.next };
  for (const entry of readYaml(excerptOf(source, { start, end: line.start }, 0), "frontmatter", report))
    readKey(entry, head, report);
  checkClashes(head.frontmatter, report);
  return head;
}

function readKey(entry: Entry, head: Head, report: Reporter): void {
  const { frontmatter } = head;
  const { name } = entry;
  if (!FRONTMATTER_KEYS.includes(name)) {
    const meant = report.nearest(name, FRONTMATTER_KEYS);
    if (meant)
      report.warn(
        "unknown-key",
        entry.key,
        `Lanebook ignores the key ${quote(name)}.`,
        `Did you mean ${quote(meant)}?`,
      );
  }
  if (entry.value.empty) return;
  switch (name) {
    case "name":
    case "description":
    case "version":
      frontmatter[name] = textOf(entry, report)?.trim();
      break;
    case "estimate":
      frontmatter.estimateMs = scalarOf<number>(entry, { type: "duration", min: 0 }, report);
      break;
    case "budget":
      frontmatter.budget = scalarOf<number>(entry, { type: "number", min: 0 }, report);
      break;
    case "concurrency":
      frontmatter.concurrency = scalarOf<number>(entry, { type: "integer", min: 1 }, report);
      break;
    case "inputs":
      frontmatter.inputs = readInputs(entry, report);
      break;
    case "variables":
      for (const variable of entriesOf(entry, report)) {
        if (checkName(variable.name, variable.key, report))
          frontmatter.variables.set(variable.name, textOf(variable, report) ?? "");
      }
      break;
    case "secrets":
      frontmatter.secrets = listOf(entry, report).filter((secret) => {
        // What is there instead of a name may be the secret itself, so it is not repeated.
        if (!SHELL_NAME.test(secret.name))
          report.error("bad-name", secret.span, "`secrets` lists names, not values.", SHELL_NAME_RULE);
        return SHELL_NAME.test(secret.name);
      });
      break;
    case "requires":
      frontmatter.requires = listOf(entry, report);
      break;
    case "defaults":
      head.defaults = attributesFromYaml(entriesOf(entry, report), report).filter((each) => checkDefault(each, report));
      break;
    case "triggers":
      for (const trigger of entriesOf(entry, report)) readTrigger(trigger, frontmatter.triggers, report);
  }
}

function checkDefault({ name, text, key, value }: Attribute, report: Reporter): boolean {
  const definition = INHERITING.map((kind) => optionOf(kind, name)).find(Boolean);
  if (!definition) {
    const names = [...DEFAULTABLE.keys()];
    const fix = report.suggest(name, names, `Use ${oneOf(names)}.`);
    report.error("unknown-option", key, `${quote(name)} is no option of shell, ai or git cells.`, fix);
  } else if (!definition.inherited) {
    report.error("unknown-option", key, `${quote(name)} cannot have a default.`, "Set it on each cell that needs it.");
  } else {
    // Checked here too, since there may be no cell that it applies to.
    const checked = text === undefined || text.includes("$") ? undefined : checkValue(definition, name, text);
    if (!checked || "value" in checked) return true;
    report.error("bad-value", value ?? key, checked.message, checked.fix);
  }
  return false;
}

function readTrigger(entry: Entry, triggers: Frontmatter["triggers"], report: Reporter): void {
  if (entry.name === "webhook") triggers.webhook = scalarOf<boolean>(entry, { type: "flag" }, report);
  else if (entry.name === "schedule") {
    triggers.schedule = textOf(entry, report)?.trim();
    if (triggers.schedule === undefined || /^(?:@[a-z]+|(?:[\w*?/,#+-]+ +){4,6}[\w*?/,#+-]+)$/.test(triggers.schedule))
      return;
    const fix = 'Write minute, hour, day, month and weekday in quotes, such as "0 9 * * 1-5".';
    report.error("bad-value", entry.value.span, `${quote(triggers.schedule)} is no cron schedule.`, fix);
  } else {
    const fix = report.suggest(entry.name, ["schedule", "webhook"], "Use `schedule` or `webhook`.");
    report.error("unknown-key", entry.key, `There is no trigger named ${quote(entry.name)}.`, fix);
  }
}

function checkClashes({ inputs, variables, secrets }: Frontmatter, report: Reporter): void {
  for (const [name, { span }] of inputs) {
    if (variables.has(name))
      report.error(
        "repeated-key",
        span,
        `${quote(name)} is both an input and a variable.`,
        "Keep the input, and give it a `default`.",
      );
  }
  for (const { name, span } of secrets) {
    if (!inputs.has(name) && !variables.has(name)) continue;
    report.error(
      "repeated-key",
      span,
      `${quote(name)} is a secret, and also an input or variable.`,
      "Keep only the secret: inputs and variables are stored with each run.",
    );
  }
}
