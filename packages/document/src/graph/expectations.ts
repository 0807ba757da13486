import { oneOf, quote, Reporter } from "../diagnostics/reporter.ts";
import type { Cell, Diagnostic, Expression, Pipeline, Reference } from "../model.ts";
import { Tree } from "./tree.ts";

/** `reference == value`, or `!=`, whichever way round it is written. */
interface Comparison {
  reference: Reference;
  value: unknown;
  equal: boolean;
}

function comparisonsIn(expression: Expression | undefined): Comparison[] {
  if (expression?.type !== "binary") return [];
  const { operator, left, right } = expression;
  if (operator !== "==" && operator !== "!=") return [...comparisonsIn(left), ...comparisonsIn(right)];
  const [one, other] = left.type === "reference" ? [left, right] : [right, left];
  if (one.type !== "reference" || other.type !== "literal" || one.reference.path.length > 0) return [];
  return [{ reference: one.reference, value: other.value, equal: operator === "==" }];
}

/** Holds what cells read and test against what the document says of it. Such a slip skips a cell, or fails it late. */
export function checkExpectations({ byId, frontmatter: { inputs } }: Pipeline): Diagnostic[] {
  const tree = new Tree(byId);
  const report = new Reporter();
  for (const cell of tree.all) {
    for (const reference of cell.references) checkField(reference, tree, report);
    for (const comparison of [...comparisonsIn(cell.options.if), ...comparisonsIn(cell.options.until)]) {
      const { reference } = comparison;
      if (reference.to === "name") {
        const isItem = lineOf(cell, tree).some(
          ({ kind, options }) => kind === "each" && (options.as ?? "item") === reference.name,
        );
        if (!isItem) checkChoice(comparison, inputs.get(reference.name)?.choices, report);
        continue;
      }
      const source = tree.byId.get(reference.id);
      if (!source) continue;
      const choices = reference.field === "output" ? source.options.choices : undefined;
      checkChoice(comparison, choices && [...choices, "rejected"], report);
      checkFailureIsSeen(comparison, cell, source, tree, report);
    }
  }
  return report.diagnostics;
}

function lineOf(cell: Cell | undefined, tree: Tree): Cell[] {
  return cell ? [cell, ...lineOf(tree.parentOf(cell), tree)] : [];
}

function checkChoice({ reference, value }: Comparison, choices: string[] | undefined, report: Reporter): void {
  if (!choices || typeof value !== "string" || choices.includes(value) || value === reference.fallback) return;
  const fix = report.suggest(value, choices, `Compare it with ${oneOf(choices)}.`);
  report.error(
    "bad-expression",
    reference.span,
    `${quote(value)} is none of the choices of ${quote(reference.text)}.`,
    fix,
  );
}

function checkField(reference: Reference, tree: Tree, report: Reporter): void {
  if (reference.to !== "cell" || reference.field !== "output") return;
  const { outputs, critiques } = tree.byId.get(reference.id)?.options ?? {};
  const [name] = reference.path;
  if (!outputs || typeof name !== "string" || reference.fallback !== undefined) return;
  const fields = critiques === undefined ? outputs : [...outputs, "verdict", "note"];
  if (fields.includes(name)) return;
  const message = `${quote(reference.id)} is not asked for ${quote(name)}.`;
  const meant = report.nearest(name, fields);
  // A prompt may ask for more fields than `outputs` insists on.
  if (meant !== undefined) report.error("unknown-reference", reference.span, message, `Did you mean ${quote(meant)}?`);
  else report.warn("unknown-field", reference.span, message, `Add it to the \`outputs\` of ${quote(reference.id)}.`);
}

/** A failure that is not allowed ends a loop, and blocks an ordinary cell, before either can test for it. */
function checkFailureIsSeen(
  { reference, value, equal }: Comparison,
  reader: Cell,
  source: Cell,
  tree: Tree,
  report: Reporter,
): void {
  if (reference.to !== "cell") return;
  const isStatus = reference.field === "status";
  const maySkip = lineOf(source, tree).some(({ options, handler }) => options.if ?? options.manual ?? handler);
  const tellsFailure = isStatus
    ? value === "failed" || (value === "succeeded" && !maySkip)
    : reference.field === "exit";
  if (!tellsFailure) return;
  const around = lineOf(source, tree);
  if (around.some(({ options, lateOptions }) => options["allow-failure"] || "allow-failure" in lateOptions)) return;
  const fix = `Add \`allow-failure\` to ${quote(source.id)}`;
  if (around.includes(reader) && reader.kind === "loop") {
    report.warn(
      "unseen-failure",
      reference.span,
      `The loop fails, and does not repeat, when ${quote(source.id)} fails.`,
      `${fix}.`,
    );
    return;
  }
  const wantsFailure = equal !== (isStatus ? value === "succeeded" : String(value) === "0");
  if (!wantsFailure || lineOf(reader, tree).some(({ handler }) => handler)) return;
  const message = `This cell is blocked, and does not run, when ${quote(source.id)} fails.`;
  report.warn("unseen-failure", reference.span, message, `${fix}, or give this cell \`on=failure\`.`);
}
