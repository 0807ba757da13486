import * as z from "zod/mini";

const text = z.nullish(z.string());
const count = z.nullish(z.number());
const names = z.nullish(z.array(z.string()));

const Node = z.object({
  id: z.string(),
  name: text,
  type: z.enum(["ai-task", "shell", "git", "parallel", "approval-gate", "sub-pipeline", "loop", "comment"]),
  instructions: text,
  inputs: names,
  outputs: names,
  position: z.nullish(z.object({ x: z.number(), y: z.number() })),
  agent: text,
  model: text,
  timeout: count,
  retry: z.nullish(z.object({ max: count, max_attempts: count, retries: count, max_retries: count, delay: count })),
  cache: z.nullish(z.boolean()),
  requires_tools: names,
  children: names,
  pipeline_ref: text,
  loop_separator: text,
  max_iterations: count,
  loop_timeout: count,
  loop_model: text,
});

const Edge = z.object({
  id: text,
  from: z.string(),
  to: z.string(),
  condition: z.nullish(z.enum(["success", "failure", "always"])),
});

export const Flow = z.object({
  name: z.string(),
  description: text,
  version: text,
  variables: z.nullish(z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]))),
  nodes: z.array(Node),
  edges: z.nullish(z.array(Edge)),
  shared_session: z.nullish(z.boolean()),
  default_model: text,
  max_cost_usd: count,
});

export type Flow = z.infer<typeof Flow>;
export type FlowNode = z.infer<typeof Node>;
export type FlowEdge = z.infer<typeof Edge>;
