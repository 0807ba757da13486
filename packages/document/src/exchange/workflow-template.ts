import * as z from "zod/mini";
import { printPipeline } from "../edits/print.ts";
import { arrange, type Placed } from "./arrange.ts";
import { asProse, checkShape, type Conversion, literally, withFencesClosed } from "./conversion.ts";
import { Ids } from "./ids.ts";

const Template = z.object({
  id: z.nullish(z.string()),
  name: z.string(),
  description: z.nullish(z.string()),
  estimatedMinutes: z.nullish(z.number()),
  taskPromptGuide: z.nullish(z.string()),
  nodeDefinitions: z.array(
    z.object({
      id: z.string(),
      skill: z.nullish(z.string()),
      title: z.nullish(z.string()),
      thinking: z.nullish(z.string()),
      dependsOn: z.nullish(z.array(z.string())),
      parallelGroup: z.nullish(z.string()),
      critiques: z.nullish(z.array(z.string())),
      maxTokens: z.nullish(z.number()),
      temperature: z.nullish(z.number()),
    }),
  ),
});

/** A workflow template: each node is one call of a model, which gets the task and what the nodes before it wrote. */
export function importWorkflowTemplate(json: unknown): Conversion {
  const checked = checkShape(Template, json);
  if ("errors" in checked) return checked;
  const { id, name, description, estimatedMinutes, taskPromptGuide, nodeDefinitions: nodes } = checked.value;
  const ids = new Ids();
  const known = new Map(
    nodes.map((node, index) => [
      node.id,
      { index, id: ids.for(node.id, node.title ?? ""), title: node.title ?? node.id },
    ]),
  );
  if (known.size < nodes.length) return { errors: ["two nodes have the same id"] };
  const errors = nodes.flatMap((node) =>
    [...(node.dependsOn ?? []), ...(node.critiques ?? [])]
      .filter((other) => !known.has(other))
      .map((other) => `the node ${node.id} names ${other}, and there is no such node`),
  );
  if (errors.length > 0) return { errors };

  // Some templates put `critiques` on the reviewer and some on the work, so the later node is the reviewer.
  const reviews = nodes.flatMap((node, index) =>
    (node.critiques ?? []).map((other) =>
      (known.get(other)?.index ?? 0) > index ? { reviewer: other, work: node.id } : { reviewer: node.id, work: other },
    ),
  );
  const top: Placed[] = [];
  const groups = new Map<string, Placed>();
  for (const node of nodes) {
    const reviewed = reviews.flatMap(({ reviewer, work }) => (reviewer === node.id && work !== node.id ? work : []));
    const sources = [...new Set([...(node.dependsOn ?? []), ...reviewed])].flatMap((other) => known.get(other) ?? []);
    const body = [
      withFencesClosed(
        literally([node.skill && `Your role: ${node.skill}.`, node.thinking ?? node.title].filter(Boolean).join(" ")),
      ),
      "The task: $task",
      ...sources.map((source) => `## ${literally(source.title)}\n\n\${${source.id}.output}`),
    ];
    const options = { "max-tokens": node.maxTokens || undefined, temperature: node.temperature ?? undefined };
    const cell: Placed = {
      id: known.get(node.id)?.id ?? node.id,
      draft: { kind: "ai", title: node.title ?? undefined, options, body: body.filter(Boolean).join("\n\n") },
      needs: sources.map((source) => ({ from: source.id, on: "success" })),
      children: [],
    };
    let group = node.parallelGroup ? groups.get(node.parallelGroup) : undefined;
    if (node.parallelGroup && !group) {
      groups.set(
        node.parallelGroup,
        (group = { id: ids.for(node.parallelGroup), draft: { kind: "parallel" }, needs: [], children: [] }),
      );
      top.push(group);
    }
    (group?.children ?? top).push(cell);
  }
  for (const group of groups.values()) {
    const needsIt =
      (from: string) =>
      ({ needs }: Placed) =>
        needs.some((need) => need.from === from);
    group.needs = group.children[0]?.needs.filter(({ from }) => group.children.every(needsIt(from))) ?? [];
    for (const child of group.children) child.needs = child.needs.filter(({ from }) => !needsIt(from)(group));
  }

  const frontmatter = {
    name: id ?? name,
    description: description ?? undefined,
    estimate: estimatedMinutes ? `${estimatedMinutes}m` : undefined,
    inputs: { task: { description: taskPromptGuide ?? "What to work on" } },
    defaults: { tools: "none" },
  };
  const notices = [
    "Each node answers in text alone, as it did there. Remove `tools: none` from the defaults to let cells work on your files.",
    ...(reviews.length > 0
      ? ["A reviewer is given the work that it reviews, once. Add critiques= to have the work revised."]
      : []),
    ...(nodes.some(({ temperature }) => typeof temperature === "number")
      ? ["Newer models refuse a temperature, and run without it."]
      : []),
  ];
  return { text: printPipeline(frontmatter, [`# ${name}`, asProse(description ?? ""), ...arrange(top)]), notices };
}
