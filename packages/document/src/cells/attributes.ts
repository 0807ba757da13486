import { quote, type Reporter } from "../diagnostics/reporter.ts";
import type { Attribute, Span } from "../model.ts";
import type { Entry, YamlValue } from "../syntax/yaml.ts";

/** Options in YAML, from a cell's fence or the frontmatter's `defaults`, spelled as the opening line would. */
export function attributesFromYaml(entries: Entry[], report: Reporter): Attribute[] {
  const attributes: Attribute[] = [];
  const add = (name: string, key: Span, value: YamlValue) => {
    const text = name === "schema" && value.isMap ? value.toJson() : (value.text ?? listText(value));
    const span = { start: key.start, end: Math.max(key.end, value.span.end) };
    if (value.empty) attributes.push({ name, place: "fence", span, key });
    else if (text !== undefined) attributes.push({ name, text, place: "fence", span, key, value: value.span });
    else {
      const fix = "Write one value or a list of values. Put text that starts with `{` or holds `: ` in quotes.";
      report.error("bad-value", value.span, `${quote(name)} cannot hold nested keys or lists.`, fix);
    }
  };
  for (const { name, key, value } of entries) {
    if ((name !== "env" && name !== "with") || !value.isMap) add(name, key, value);
    else for (const entry of value.entries()) add(`${name}.${entry.name}`, entry.key, entry.value);
  }
  return attributes;
}

function listText(value: YamlValue): string | undefined {
  const texts = value.items?.map((item) => item.text);
  return texts?.every((text) => text !== undefined) ? texts.map((text) => `${text}\n`).join("") : undefined;
}
