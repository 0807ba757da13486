import type { Pipeline, Span } from "../model.ts";
import { insertLines, lineStart, removeLines, trimLines } from "./lines.ts";
import { renameMentions } from "./names.ts";
import type { Patch } from "./patch.ts";
import { nest, printYaml, YamlRegion, type YamlValue } from "./yaml.ts";

/** The lines between the two `---`. */
function yamlSpan({ source, blocks: [first] }: Pipeline): Span | undefined {
  if (first?.type !== "frontmatter") return undefined;
  return { start: source.indexOf("\n") + 1, end: lineStart(source, trimLines(source, first.span).end) };
}

/** The frontmatter as written, for forms: every scalar is text, and nothing is checked. */
export function frontmatterOf(pipeline: Pipeline): Pick<YamlRegion, "editable" | "get"> {
  return new YamlRegion(pipeline.source, yamlSpan(pipeline) ?? { start: 0, end: 0 });
}

/** Sets the value at a path such as `["inputs", "ticket", "default"]`, or removes it if `value` is absent. */
export function setFrontmatter(pipeline: Pipeline, path: readonly string[], value: YamlValue | undefined): Patch[] {
  const { source, blocks } = pipeline;
  const span = yamlSpan(pipeline);
  if (!span) {
    if (value === undefined) return [];
    return [insertLines(source, 0, `---\n${printYaml(nest(path, value))}\n---`)];
  }
  const yaml = new YamlRegion(source, span);
  if (value !== undefined) return yaml.set(path, value);
  const patches = yaml.remove(path);
  const emptied = patches.some(({ start, end, text }) => start === span.start && end === span.end && !text);
  return emptied && blocks[0] ? [removeLines(source, blocks[0].span)] : patches;
}

/** Renames an input or a variable, and every reference to it. */
export function renameValue(pipeline: Pipeline, section: "inputs" | "variables", from: string, to: string): Patch[] {
  const span = yamlSpan(pipeline);
  const patches = span ? new YamlRegion(pipeline.source, span).rename([section, from], to) : [];
  return patches.length > 0 ? [...patches, ...renameMentions(pipeline, "name", new Map([[from, to]]))] : [];
}
