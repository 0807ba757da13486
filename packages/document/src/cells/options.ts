import { oneOf, quote, type Reporter } from "../diagnostics/reporter.ts";
import { checkValue, setOption } from "../kinds/check.ts";
import { KIND_NAMES, KINDS, type OptionDefinition, optionOf } from "../kinds/table.ts";
import type { Attribute, Cell, Kind, Reference, Span } from "../model.ts";
import { type Excerpt, excerptOfValue } from "../syntax/excerpt.ts";
import { readExpression, referencesIn } from "../values/expression.ts";
import { isName, normalId, type Scope } from "../values/references.ts";
import { SHELL_NAME, SHELL_NAME_RULE } from "../values/scalars.ts";
import { readBashScript } from "../values/script.ts";
import { readTemplate, referencesOf } from "../values/template.ts";

export type ReadOptions = Pick<Cell, "options" | "lateOptions" | "references">;

export const spanOf = (attribute: Attribute): Span => attribute.value ?? attribute.span;

/** The attributes that the kind has, by name. The rest are reported. */
export function knownAttributes(kind: Kind, attributes: Attribute[], report: Reporter): Map<string, Attribute> {
  const known = new Map<string, Attribute>();
  for (const [index, attribute] of attributes.entries()) {
    const { name, key } = attribute;
    if (known.has(name)) report.error("repeated-option", key, `${quote(name)} is set twice.`, "Keep one.");
    else if (optionOf(kind, name)) known.set(name, attribute);
    else
      report.error(
        "unknown-option",
        key,
        `${quote(name)} is no option of ${kind} cells.`,
        adviseOnName(kind, attribute, attributes[index - 1], report),
      );
  }
  return known;
}

const SYNONYMS = new Map([
  ["retries", "retry"],
  ["depends", "needs"],
  ["depends-on", "needs"],
  ["after", "needs"],
  ["when", "if"],
  ["continue-on-error", "allow-failure"],
  ["dir", "cwd"],
]);

function adviseOnName(
  kind: Kind,
  { name, text }: Attribute,
  previous: Attribute | undefined,
  report: Reporter,
): string {
  const stray = text === undefined && previous?.place === "line" && previous.text !== undefined;
  const quoted = stray ? `put the value in quotes: ${quote(`${previous.name}="${previous.text} ${name}"`)}.` : "";
  if (stray && previous.text?.endsWith(",")) return `A space ends a value, so ${quoted}`;
  const owners = KIND_NAMES.filter((other) => optionOf(other, name));
  if (owners.length > 0) return `It belongs on a cell of kind ${oneOf(owners)}.`;
  const names = [...KINDS[kind].options.keys()];
  const meant = SYNONYMS.get(name) ?? report.nearest(name, names);
  if (meant) return `Did you mean ${quote(meant)}?`;
  return stray ? `If it is part of the option before it, ${quoted}` : `Use ${oneOf(names)}.`;
}

/** Checks one attribute, and adds it to `into`. */
export function readOption(
  source: string,
  attribute: Attribute,
  definition: OptionDefinition,
  scope: Scope,
  into: ReadOptions,
): void {
  const { name } = attribute;
  const { report } = scope;
  const text = attribute.text ?? (definition.type === "flag" ? "true" : undefined);
  if (definition.type === "map" && !SHELL_NAME.test(name.slice(definition.name.length + 1))) {
    const fix = `Write ${quote(`${definition.name}.NAME=value`)}. ${SHELL_NAME_RULE}`;
    return report.error("bad-value", attribute.key, `${quote(name)} does not name a variable.`, fix);
  }
  if (text === undefined) {
    const fix = `Write ${quote(attribute.place === "line" ? `${name}=…` : `${name}: …`)}.`;
    return report.error("bad-value", attribute.key, `${quote(name)} needs a value.`, fix);
  }
  if (attribute.place === "line" && /^=\s+[^\s"']/.test(source.slice(attribute.key.end, attribute.span.end))) {
    const fix = `Remove the space if that is its value, or write ${quote(`${name}=""`)}.`;
    return report.error(
      "bad-value",
      attribute.span,
      `It is unclear whether ${quote(text)} belongs to ${quote(name)}.`,
      fix,
    );
  }
  const excerpt = excerptOfValue(source, text, spanOf(attribute));
  const set = (value: unknown, references: Reference[]) => {
    setOption(into.options, name, value);
    if (name !== "until") for (const reference of references) into.references.push(reference);
  };

  if (definition.type === "expression" || definition.type === "reference") {
    const expression = readExpression(excerpt, scope);
    if (!expression) return;
    if (definition.type === "expression") set(expression, referencesIn(expression));
    else if (expression.type === "reference") set(expression.reference, [expression.reference]);
    else
      report.error(
        "bad-value",
        spanOf(attribute),
        `${quote(name)} takes one reference.`,
        `Write ${quote(`${name}=id.output`)}.`,
      );
    return;
  }
  if (definition.type === "script" && text.trim() !== "") {
    const { script, references } = readBashScript(excerpt, scope);
    return set(script, references);
  }

  // The `$` of a schema's `$ref` and `$defs` is its own.
  const literal = !text.includes("$") || (definition.type === "schema" && text.trimStart().startsWith("{"));
  if (!literal && !definition.references && reportReference(name, excerpt, scope)) return;
  const template = literal || !definition.references ? [text] : readTemplate(excerpt, "option", scope);
  const references = referencesOf(template);
  if (references.length > 0) {
    into.lateOptions[name] = template;
    for (const reference of references) into.references.push(reference);
    return;
  }
  const plain = definition.references ? template.join("") : text.replaceAll("\\$", "$");
  const checked = checkValue(definition, name, plain);
  if ("message" in checked) report.error("bad-value", spanOf(attribute), checked.message, checked.fix);
  else if (name !== "needs") set(definition.type === "cell" ? normalId(plain.trim()) : checked.value, []);
}

/** Somebody else's `$HOME`, as in `allow="Bash(ls $HOME)"`, is just text. */
function reportReference(name: string, excerpt: Excerpt, scope: Scope): boolean {
  for (const { 0: text, 1: head = "", index } of excerpt.text.matchAll(/(?<!\\)\$\{?([\w-]+)/g)) {
    if (!isName(head, scope) && !scope.ids.has(head)) continue;
    const span = excerpt.locate(index, index + text.length);
    scope.report.error(
      "bad-value",
      span,
      `${quote(name)} takes no references.`,
      "Write the value out: it must be known before the run.",
    );
    return true;
  }
  return false;
}
