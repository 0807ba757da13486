import { stringify } from "yaml";

const FENCE = "```";

/** `head` is the id, then any options: `cell("ai", "plan model=opus", "Plan it")`. Without a body it is a leaf. */
export function cell(kind: string, head: string, ...body: string[]): string {
  if (body.length === 0) return `::${kind}{#${head}}\n`;
  const text = body.map((part) => part.replace(/\n$/, "")).join("\n\n");
  const longest = (text.match(/^:{3,}/gm) ?? []).reduce((most, colons) => Math.max(most, colons.length), 2);
  const colons = ":".repeat(longest + 1);
  return `${colons}${kind}{#${head}}\n\n${text}\n\n${colons}\n`;
}

/** `shell("test retry=2", "npm test")` */
export function shell(head: string, code: string, language = "bash"): string {
  return cell("shell", head, `${FENCE}${language}\n${code}\n${FENCE}`);
}

/** Cells and prose, after an optional frontmatter: `pipeline({ budget: 1 }, shell("a", "true"))`. */
export function pipeline(...parts: (string | object)[]): string {
  return parts.map((part) => (typeof part === "string" ? part : `---\n${stringify(part)}---\n`)).join("\n");
}
