import { printPipeline } from "../../edits/print.ts";
import { arrange } from "../arrange.ts";
import { asProse, checkShape, type Conversion, withFencesClosed } from "../conversion.ts";
import { Ids } from "../ids.ts";
import { resolveBranches, upstreamOf } from "./branches.ts";
import { type FlowGraph, lineOf, readGraph, setOptions, type Step } from "./graph.ts";
import { resolveBackLinks } from "./repeats.ts";
import { Flow, type FlowNode } from "./shape.ts";
import { shellName, Values } from "./values.ts";

/** Comparing each node with those before it takes time that grows with the square of their number. */
const MOST_NODES = 500;
const SEPARATORS: Record<string, string> = { newline: "\n", comma: ",", space: " ", tab: "\t", semicolon: ";" };

const seconds = (count: number | null | undefined): string | undefined => (count ? `${count}s` : undefined);

export function importAgentFlow(json: unknown): Conversion {
  const checked = checkShape(Flow, json);
  if ("errors" in checked) return checked;
  const flow = checked.value;
  if (flow.nodes.length > MOST_NODES)
    return { errors: [`it has ${flow.nodes.length} nodes, and the limit is ${MOST_NODES}`] };
  const ids = new Ids();
  const graph = readGraph(flow, ids);
  if ("errors" in graph) return graph;
  resolveBackLinks(graph, ids);
  resolveBranches(graph, ids);

  const values = new Values(flow, graph);
  const imported = [...graph.steps.values()].flatMap((step) => (step.node ? { step, node: step.node } : []));
  for (const { step, node } of imported) if (step.draft.kind === "each") listItems(graph, step, node, values, ids);
  for (const { step, node } of imported) {
    writeBody(step, node, values);
    carryOptions(graph, step, node);
  }
  if (flow.shared_session !== false) shareSession(graph);
  if (imported.some(({ step }) => step.draft.language))
    graph.notices.push("Scripts run with `set -e -o pipefail`, so they stop at the first command that fails.");
  if (imported.some(({ node }) => node.type === "ai-task"))
    graph.notices.push("AI cells ask before they edit files or run commands. Add permissions= or allow= to let them.");

  const variables = Object.entries(flow.variables ?? {}).map(([name, value]) => [shellName(name), String(value ?? "")]);
  const frontmatter = {
    name: flow.name,
    description: flow.description ?? undefined,
    version: flow.version ?? undefined,
    inputs:
      values.inputs.size > 0
        ? Object.fromEntries([...values.inputs].map((name) => [name, { type: "string" }]))
        : undefined,
    variables: variables.length > 0 ? Object.fromEntries(variables) : undefined,
    secrets: values.secrets.size > 0 ? [...values.secrets] : undefined,
    defaults: flow.default_model ? { model: flow.default_model } : undefined,
    budget: flow.max_cost_usd || undefined,
  };
  const blocks = [
    `# ${flow.name}`,
    asProse(flow.description ?? ""),
    ...arrange(graph.root.children),
    graph.root.prose ?? "",
  ];
  const calls = flow.nodes.flatMap(({ type, pipeline_ref }) => (type === "sub-pipeline" && pipeline_ref) || []);
  return { text: printPipeline(frontmatter, blocks), notices: [...new Set(graph.notices)], calls };
}

function writeBody(step: Step, node: FlowNode, values: Values): void {
  const { draft } = step;
  const text = node.instructions?.trim() ?? "";
  const isScript = node.type === "shell" || node.type === "git";
  if (draft.kind === "ai" || draft.kind === "approval")
    draft.body = values.prose(step, withFencesClosed(text || (node.name ?? node.id)));
  else if (draft.kind === "shell" || draft.kind === "git")
    Object.assign(draft, { language: "bash", body: values.script(step, (isScript && text) || "true") });
  else if (draft.kind !== "each") step.prose = [step.prose, asProse(text)].filter(Boolean).join("\n\n");

  const each = lineOf(step).find((outer) => outer.draft.kind === "each");
  const provided = {
    LOOP_ITEM: "$item",
    LOOP_INDEX: "$index",
    LOOP_COUNT: `\${${String(each?.draft.options?.over)}.length}`,
  };
  for (const [name, value] of each && each !== step ? Object.entries(provided) : []) {
    if (isScript && text.includes(name)) setOptions(step, { [`env.${name}`]: value });
    else draft.body = draft.body?.replaceAll(new RegExp(`\\$\\{?${name}\\b\\}?`, "g"), () => value);
  }
}

function carryOptions({ notices }: FlowGraph, step: Step, node: FlowNode): void {
  const { kind } = step.draft;
  const loop = lineOf(step.parent).find((outer) => outer.node?.type === "loop")?.node;
  const { max, max_attempts, retries, max_retries, delay } = node.retry ?? {};
  const retry = kind === "approval" ? 0 : (max ?? max_attempts ?? retries ?? max_retries ?? 1) - 1;
  const caches = node.cache === true && (kind === "ai" || kind === "shell");
  setOptions(step, {
    src: kind === "pipeline" ? (node.pipeline_ref ?? undefined) : undefined,
    model: (kind === "ai" && (node.model || loop?.loop_model)) || undefined,
    agent: (kind === "ai" && node.agent) || undefined,
    timeout: seconds(node.timeout ?? loop?.loop_timeout),
    retry: retry > 0 ? retry : undefined,
    "retry-delay": retry > 0 ? seconds(delay) : undefined,
    cache: caches || undefined,
    watch: caches ? "none" : undefined,
  });
  if (node.loop_timeout) notices.push(`The timeout of ${step.id} applies to each cell in it, not to a whole item.`);
  if (node.cache)
    notices.push(
      caches
        ? `${step.id} is cached whatever your files hold. Name those that it reads in watch=.`
        : `${step.id} is not cached: only shell and AI cells can be.`,
    );
  if (node.requires_tools?.length)
    notices.push(
      `${step.id} needs the tools ${node.requires_tools.join(", ")}. Set them up in Claude Code, and permit them with allow=.`,
    );
  if (kind === "pipeline")
    notices.push(`${step.id} calls the pipeline ${node.pipeline_ref}, which has to be imported too.`);
  if (
    kind === "approval" &&
    step.parent?.children.some(
      (other) =>
        other !== step &&
        other.needs.length > 0 &&
        other.needs.every(({ from }) => step.needs.some((need) => need.from === from)),
    )
  ) {
    notices.push(`${step.id} holds back every cell below it, those of other branches too.`);
  }
}

/** A loop there splits its text into items. Unless that is one cell's lines, a cell of ours does the splitting. */
function listItems(graph: FlowGraph, each: Step, node: FlowNode, values: Values, ids: Ids): void {
  const text = node.instructions?.trim() ?? "";
  const separator = SEPARATORS[node.loop_separator || "newline"] ?? node.loop_separator ?? "\n";
  const whole = separator === "\n" ? /^\{output\.([\w-]+)\}$/.exec(text)?.[1] : undefined;
  let over = whole === undefined ? undefined : values.output(each, whole, "lines");
  if (!over?.endsWith(".lines") && each.parent) {
    const options = {
      if: each.draft.options?.if,
      "env.LIST": values.option(each, text),
      "env.SEPARATOR": separator === "\n" ? undefined : separator,
    };
    const lines = separator === "\n" ? '"$LIST"' : `"\${LIST//"$SEPARATOR"/$'\\n'}"`;
    const draft = {
      kind: "shell",
      title: "List the items",
      options,
      body: `printf '%s\\n' ${lines} | sed 's/^ *//; s/ *$//'`,
    } as const;
    const lister: Step = {
      id: ids.for(`${each.id}-items`),
      draft,
      needs: each.needs,
      parent: each.parent,
      children: [],
    };
    each.parent.children.splice(each.parent.children.indexOf(each), 0, lister);
    each.needs = [{ from: lister.id, on: "success" }];
    if (each.conditional) setOptions(each, { if: `${lister.id}.status == 'succeeded'` });
    graph.steps.set(lister.id, lister);
    over = `${lister.id}.lines`;
  }
  setOptions(each, { over, concurrency: 1, limit: node.max_iterations || undefined });
}

function shareSession(graph: FlowGraph): void {
  for (const step of graph.steps.values()) {
    const around = lineOf(step);
    const isSure = (other: Step): boolean =>
      lineOf(other).every(
        (outer) =>
          around.includes(outer) ||
          !(outer.conditional || outer.draft.kind === "each" || outer.draft.options?.["allow-failure"]),
      );
    const last =
      step.draft.kind === "ai"
        ? upstreamOf(graph, step).find((other) => other.draft.kind === "ai" && isSure(other))
        : undefined;
    if (!last) continue;
    setOptions(step, { continue: last.id });
    graph.notices.push(
      "Each AI cell continues the conversation of the last one that is sure to have run before it. Branches do not see each other's.",
    );
  }
}
