import type { YamlValue } from "@lanebook/document";

/** The frontmatter as it is written, by path. */
export interface Written {
  get: (path: string[]) => unknown;
  /** Without a value, removes the key. */
  set: (path: string[], value: YamlValue | undefined) => void;
}

export function asText(value: unknown): string {
  if (Array.isArray(value)) return value.join(", ");
  return typeof value === "string" ? value : "";
}

export function keysOf(value: unknown): string[] {
  return typeof value === "object" && value && !Array.isArray(value) ? Object.keys(value) : [];
}
