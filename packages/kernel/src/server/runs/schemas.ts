import * as z from "zod/mini";

const values = z.record(z.string(), z.string());
export const dollars = z.number().check(z.nonnegative());

export const count = z.pipe(z.string().check(z.regex(/^\d{1,15}$/)), z.transform(Number));

/** A pipeline as a tab shows it, with the values that the person has given. */
export const shownPipeline = z.object({ file: z.string(), source: z.string(), inputs: values, variables: values });

export const shownRun = z.extend(shownPipeline, {
  selection: z.object({
    only: z.optional(z.array(z.string()).check(z.minLength(1))),
    from: z.optional(z.string()),
    to: z.optional(z.string()),
    stale: z.optional(z.boolean()),
  }),
  budget: z.optional(dollars),
  noCache: z.optional(z.boolean()),
  takeChanges: z.optional(z.boolean()),
  estimateSeen: z.optional(z.boolean()),
});

export const resumption = z.object({
  source: z.optional(z.string()),
  inputs: z.optional(values),
  variables: z.optional(values),
  branch: z.optional(z.string()),
  budget: z.optional(dollars),
  retry: z.optional(z.array(z.string())),
});

export const reply = z.object({
  question: z.string(),
  decision: z.enum(["approve", "reject", "revise"]),
  choice: z.optional(z.string()),
  note: z.optional(z.string()),
  replies: z.optional(values),
});

const extent = z.int().check(z.minimum(1), z.maximum(2000));
export const terminalInput = z.union([z.object({ keys: z.string() }), z.object({ columns: extent, rows: extent })]);
