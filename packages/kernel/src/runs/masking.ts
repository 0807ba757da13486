import type { RunSecrets } from "../secrets/secrets.ts";

/** Masks every string in some JSON, but for the tags that say what it is. */
export function maskDeep<Value>(value: Value, secrets: RunSecrets): Value {
  if (secrets.patterns.length === 0 || value === undefined) return value;
  const isTag = (key: string): boolean => key === "type" || key === "kind" || key === "decision" || key === "code";
  return JSON.parse(JSON.stringify(value), (key, part: unknown) =>
    typeof part === "string" && !(isTag(key) && /^[a-z-]+$/.test(part)) ? secrets.mask(part) : part,
  ) as Value;
}
