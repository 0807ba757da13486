import { type Frontmatter, resolveValues } from "@lanebook/document";
import type { Given } from "@lanebook/kernel";

const NOTHING: Given = { inputs: {}, variables: {} };

/** By the pipeline's absolute path, since the same port may serve another project tomorrow. */
const storageKey = (path: string): string => `lanebook:given:${path}`;

/** The inputs and variables that were typed for a pipeline in this browser. */
export function recallGiven(path: string): Given {
  return { ...NOTHING, ...(JSON.parse(localStorage.getItem(storageKey(path)) ?? "{}") as Partial<Given>) };
}

export function rememberGiven(path: string, given: Given): void {
  try {
    localStorage.setItem(storageKey(path), JSON.stringify(given));
  } catch {
    // With the browser's storage full, they last until the page is closed.
  }
}

/** Leaves out the names that the document no longer declares. */
export function declaredOnly({ inputs, variables }: Given, frontmatter: Frontmatter): Given {
  const keep = (values: Record<string, string>, declared: Map<string, unknown>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).filter(([name]) => declared.has(name)));
  return { inputs: keep(inputs, frontmatter.inputs), variables: keep(variables, frontmatter.variables) };
}

/** `given`, with what an earlier run had for each required input that it lacks. */
export function filledFrom(earlier: Given | undefined, given: Given, frontmatter: Frontmatter): Given {
  const required = Object.entries(earlier?.inputs ?? {}).filter(
    ([name]) => frontmatter.inputs.get(name)?.default === undefined,
  );
  return declaredOnly({ ...given, inputs: { ...Object.fromEntries(required), ...given.inputs } }, frontmatter);
}

export interface ValueChange {
  name: string;
  /** Absent for an input that was declared after the run. */
  before?: string;
  now: string;
}

/** The typed values that differ from a run's. An empty field says nothing about a run that has begun. */
export function changesFrom(earlier: Given, typed: Given, frontmatter: Frontmatter): ValueChange[] {
  const resolved = ({ inputs, variables }: Given) =>
    new Map(Object.entries(resolveValues(frontmatter, inputs, variables).values));
  const [before, after] = [resolved(earlier), resolved(typed)];
  return Object.entries({ ...typed.inputs, ...typed.variables })
    .map(([name, text]) => ({ name, before: before.get(name), now: after.get(name) ?? text }))
    .filter((change) => change.before !== change.now);
}
