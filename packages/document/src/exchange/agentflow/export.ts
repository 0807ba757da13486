import { slice, toLf } from "../../edits/index.ts";
import type { Cell, CellId, Pipeline, Reference, Template } from "../../model.ts";
import type { Converted } from "../conversion.ts";
import type { Flow, FlowEdge, FlowNode } from "./shape.ts";

const TYPES = {
  ai: "ai-task",
  shell: "shell",
  git: "git",
  parallel: "parallel",
  approval: "approval-gate",
  pipeline: "sub-pipeline",
  each: "loop",
} as const;
const CARRIED = new Set([
  "needs",
  "on",
  "retry",
  "retry-delay",
  "timeout",
  "model",
  "agent",
  "outputs",
  "cache",
  "src",
  "over",
  "as",
  "limit",
  "action",
  "name",
  "from",
  "paths",
  "remote",
]);

const isFlattened = ({ kind }: Cell): boolean => kind === "group" || kind === "loop";
const quoted = (text: string): string => `"${text.replaceAll(/["\\`]|\$(?=\()/g, "\\$&")}"`;

/** The same shape where the pipeline fits it, and a notice for each thing that does not. */
export function exportAgentFlow(pipeline: Pipeline, name: string): Converted {
  const { frontmatter, byId, source } = pipeline;
  const notices: string[] = [];

  const spell = (cell: Cell, reference: Reference): string => {
    const { path, fallback, text } = reference;
    if (reference.to === "name" && path.length === 0) {
      if (frontmatter.inputs.has(reference.name)) return `{input.${reference.name}}`;
      if (frontmatter.variables.has(reference.name)) return `\${${reference.name}}`;
      if (reference.name !== "iteration") return reference.name === "index" ? "$LOOP_INDEX" : "$LOOP_ITEM";
    }
    if (reference.to === "cell" && reference.field === "output" && fallback === undefined) {
      if (path.length === 0) return `{output.${reference.id}}`;
      if (path.length === 1 && byId.get(reference.id)?.options.outputs?.includes(String(path[0])))
        return `{output.${path[0]}}`;
    }
    notices.push(`${cell.id}: ${text} has no equivalent, and stays as text.`);
    return text;
  };
  const fill = (cell: Cell, template: Template = []): string =>
    template.map((part) => (typeof part === "string" ? part : spell(cell, part))).join("");

  const scriptOf = (cell: Cell): string => {
    const content = cell.syntax.code?.content;
    if (!content)
      return gitCommand(
        cell,
        (option) => (cell.lateOptions[option] ? fill(cell, cell.lateOptions[option]) : cell.options[option]),
        fill(cell, cell.text),
      );
    if (cell.script?.interpreter !== "bash") notices.push(`${cell.id}: its code is not bash, and will not run there.`);
    if (cell.script?.exported.length) notices.push(`${cell.id}: what it exports does not reach later nodes.`);
    const inside = cell.references
      .filter(({ span }) => span.start >= content.start && span.end <= content.end)
      .toSorted((a, b) => b.span.start - a.span.start);
    const code = inside.reduce(
      (text, reference) =>
        text.slice(0, reference.span.start - content.start) +
        spell(cell, reference) +
        text.slice(reference.span.end - content.start),
      slice(source, content),
    );
    if (inside.length > 0)
      notices.push(
        "Values are pasted into scripts as text there, so a quote in one can break the script or run as code.",
      );
    return frontmatter.secrets.reduce(
      (text, { name: secret }) =>
        text.replaceAll(new RegExp(`\\$(\\{${secret}\\}|${secret}\\b)`, "g"), `$$secret.${secret}`),
      toLf(code).trimEnd(),
    );
  };
  const itemsOf = (cell: Cell): string => {
    const { over } = cell.options;
    if (over?.type === "list" && over.items.every(({ type }) => type === "literal"))
      return over.items.map((item) => ("value" in item ? item.value : "")).join("\n");
    if (over?.type === "reference" && over.reference.to === "cell" && over.reference.field === "lines")
      return `{output.${over.reference.id}}`;
    notices.push(`${cell.id}: over= has no equivalent, so its list is empty.`);
    return "";
  };

  const leaves = (cell: Cell): Cell[] => (isFlattened(cell) ? cell.children.flatMap(leaves) : [cell]);
  const nodes = [...byId.values()].flatMap((cell): FlowNode[] => {
    const { id, kind, options } = cell;
    const typed = cell.syntax.attributes.map((attribute) => attribute.name);
    const lost = typed.filter((option) =>
      isFlattened(cell)
        ? option !== "needs" && option !== "on"
        : !CARRIED.has(option) || (cell.lateOptions[option] && kind !== "git"),
    );
    if (lost.length > 0) notices.push(`${id}: ${lost.join(", ")} ${lost.length === 1 ? "has" : "have"} no equivalent.`);
    if (kind === "group" || kind === "loop") {
      notices.push(
        `${id}: there is no ${kind}, so its cells stand in its place${kind === "loop" ? " and run once" : ""}.`,
      );
      return [];
    }
    return [
      {
        id,
        name: cell.title ?? id,
        type: TYPES[kind],
        instructions:
          kind === "shell" || kind === "git" ? scriptOf(cell) : kind === "each" ? itemsOf(cell) : fill(cell, cell.text),
        inputs: [],
        outputs: options.outputs ?? [],
        position: { x: 40 + 320 * cell.index, y: cell.parent === undefined ? 40 : 180 },
        agent: options.agent,
        model: options.model,
        timeout: options.timeout && options.timeout / 1000,
        retry: options.retry ? { max: options.retry + 1, delay: (options["retry-delay"] ?? 0) / 1000 } : undefined,
        cache: options.cache,
        children: cell.children.length > 0 ? cell.children.flatMap(leaves).map((child) => child.id) : undefined,
        pipeline_ref: options.src?.replaceAll(/^.*\/|\.md$/g, ""),
        loop_separator: kind === "each" ? "newline" : undefined,
        max_iterations: options.limit,
      },
    ];
  });

  const lastOf = (id: CellId): Cell[] => {
    const cell = byId.get(id);
    const last = cell && isFlattened(cell) ? cell.children.findLast(({ handler }) => !handler) : undefined;
    return last ? lastOf(last.id) : cell ? [cell] : [];
  };
  const firstOf = (cell: Cell): Cell[] =>
    isFlattened(cell) ? cell.children.filter(({ edges }) => !edges.some(({ on }) => on)).flatMap(firstOf) : [cell];
  const edges = [...byId.values()].flatMap((cell) => {
    const waits = cell.edges.filter(({ why }) => why === "order" || why === "needs" || why === "approval");
    if (waits.length > 1) notices.push(`${cell.id}: it waits for all of its edges here, and starts on any one there.`);
    return waits.flatMap(({ from, on = "success" }) => {
      const container = byId.get(from);
      const sources = on === "failure" && container ? leaves(container) : lastOf(from);
      return sources.flatMap(({ id }) => firstOf(cell).map((to): FlowEdge => ({ from: id, to: to.id, condition: on })));
    });
  });

  const unfit = {
    inputs: frontmatter.inputs.size,
    requires: frontmatter.requires.length,
    concurrency: frontmatter.concurrency,
    triggers: Object.keys(frontmatter.triggers).length,
  };
  for (const [key, present] of Object.entries(unfit))
    if (present) notices.push(`The frontmatter's ${key} cannot be declared there.`);
  if (pipeline.blocks.some(({ type, span }) => type === "prose" && slice(source, span).trim() !== ""))
    notices.push("The prose is left out.");
  const flow: Flow = {
    name: frontmatter.name ?? name,
    description: frontmatter.description,
    version: frontmatter.version,
    variables: Object.fromEntries(frontmatter.variables),
    nodes,
    edges: edges.map((edge, index) => ({ id: `e${index + 1}`, ...edge })),
    shared_session: false,
    max_cost_usd: frontmatter.budget,
  };
  return { text: `${JSON.stringify(flow, null, 2)}\n`, notices: [...new Set(notices)] };
}

function gitCommand(
  { options: { action, paths } }: Cell,
  option: (name: "name" | "from" | "remote") => string | undefined,
  message: string,
): string {
  const [name, from, remote] = (["name", "from", "remote"] as const)
    .map((key) => option(key))
    .map((value) => value && quoted(value));
  const commands = {
    branch: ["git checkout -b", name, from],
    commit: ["git add -A", ...(paths?.map(quoted) ?? []), "&& git commit -m", quoted(message)],
    push: ["git push -u", remote ?? "origin", name ?? "HEAD"],
    pull: ["git pull", remote ?? (name && "origin"), name],
    merge: ["git merge --no-edit", from ?? name],
    tag: ["git tag", message && `-a -m ${quoted(message)}`, name, from],
  };
  return (action ? commands[action] : []).filter(Boolean).join(" ");
}
