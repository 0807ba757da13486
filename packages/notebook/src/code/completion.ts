import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { type Cell, type Field, isContainer, type Pipeline } from "@lanebook/document";

const FIELDS: Record<Field, string> = {
  output: "what it gave",
  lines: "its non-empty lines, as a list",
  log: "standard output and error",
  file: "the path of a file with the output",
  status: "how it ended",
  exit: "its exit status",
  note: "the reviewer's comment",
};

function containersOf(pipeline: Pipeline, cell: Cell | undefined): Cell[] {
  const parent = pipeline.byId.get(cell?.parent ?? "");
  return parent ? [parent, ...containersOf(pipeline, parent)] : [];
}

function namesFor(pipeline: Pipeline, cell: Cell | undefined): Completion[] {
  const { inputs, variables } = pipeline.frontmatter;
  const scoped = containersOf(pipeline, cell).flatMap(({ kind, options }): Completion[] => {
    if (kind === "loop") return [{ label: "iteration", detail: "the round, from 1" }];
    return kind === "each"
      ? [
          { label: options.as ?? "item", detail: "the item" },
          { label: "index", detail: "its position, from 0" },
        ]
      : [];
  });
  return [
    ...scoped,
    ...[...inputs].map(([label, { description }]) => ({ label, detail: description ?? "input" })),
    ...[...variables].map(([label, detail]) => ({ label, detail })),
  ];
}

/** The cells whose results `cell` may read: not itself, nor one around it, nor one inside an `each` that it is outside. */
function readableFrom(pipeline: Pipeline, cell: Cell | undefined): Cell[] {
  const around = containersOf(pipeline, cell);
  return [...pipeline.byId.values()].filter(
    (other) =>
      other !== cell &&
      !around.includes(other) &&
      containersOf(pipeline, other).every((container) => container.kind !== "each" || around.includes(container)),
  );
}

function fieldsOf({ kind, options }: Cell): Completion[] {
  const keys = kind === "git" ? ["branch", "sha", "changed"] : (options.outputs ?? []);
  const fields = Object.entries(FIELDS).filter(([field]) => {
    if (field === "exit") return kind === "shell";
    return field === "note" ? kind === "approval" || options.critiques : field !== "log" || !isContainer(kind);
  });
  return [
    ...fields.map(([label, detail]) => ({ label, detail, boost: Number(label === "output") })),
    ...keys.map((key) => ({ label: `output.${key}` })),
  ];
}

/** Completes what follows `$` or `${` in the body of `cell`. */
export function completeReference(
  context: CompletionContext,
  pipeline: Pipeline,
  cell: Cell | undefined,
): CompletionResult | null {
  const match = context.matchBefore(/(?<!\\)\$\{?[\p{L}\p{N}_.-]*/u);
  if (!match || (cell?.script?.interpreter ?? "bash") !== "bash") return null;
  const braced = match.text.startsWith("${");
  const typed = match.text.slice(braced ? 2 : 1);
  const unasked = !braced && !context.explicit;
  const closed = braced && context.state.sliceDoc(context.pos, context.pos + 1) === "}";
  const write =
    (text: string): Completion["apply"] =>
    (view, _completion, _from, to) => {
      const end = to + Number(closed);
      view.dispatch({
        changes: { from: match.from, to: end, insert: text },
        selection: { anchor: match.from + text.length },
        userEvent: "input.complete",
      });
    };

  const [head = "", ...rest] = typed.split(".");
  const named = rest.length > 0 ? pipeline.byId.get(head) : undefined;
  if (named) {
    const options = fieldsOf(named).map((field) => ({ ...field, apply: write(`\${${head}.${field.label}}`) }));
    return { from: match.to - rest.join(".").length, options };
  }
  if (rest.length > 0) return null;
  const options: Completion[] = [
    ...namesFor(pipeline, cell).map((name) => ({
      ...name,
      boost: 2,
      apply: write(braced || /\W/.test(name.label) ? `\${${name.label}}` : `$${name.label}`),
    })),
    ...readableFrom(pipeline, cell).map(({ id, title, index }) => ({
      label: `${id}.output`,
      detail: title,
      // The cells just above are the likeliest.
      boost: cell && index < cell.index ? 1 / (cell.index - index) : -1,
      apply: write(`\${${id}.output}`),
    })),
  ];
  const from = match.to - typed.length;
  if (!unasked) return { from, options };
  // In a script, Enter after `grep end$` or `$f` must not write a reference.
  const inScript = cell?.script !== undefined;
  const likely = ({ label }: Completion): boolean =>
    label !== typed && label.startsWith(typed) && !(inScript && (!typed || label.includes(".")));
  return { from, options: options.filter(likely) };
}
