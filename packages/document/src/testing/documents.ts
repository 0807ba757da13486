import * as fc from "fast-check";
import { parsePipeline } from "../parse.ts";

export const FENCE = "```";

export const shell = (attributes = "", code = "true", language = "bash"): string =>
  `:::shell{${attributes}}\n\n${FENCE}${language}\n${code}\n${FENCE}\n\n:::\n\n`;

export const cell = (kind: string, attributes = "", body = "Do it."): string =>
  `:::${kind}{${attributes}}\n\n${body}\n\n:::\n\n`;

/** With one colon more than anything inside it. */
export function container(kind: string, attributes: string, ...children: string[]): string {
  const inner = children.join("");
  const colons = ":".repeat(Math.max(3, ...(inner.match(/^:+/gm) ?? []).map((run) => run.length)) + 1);
  return `${colons}${kind}{${attributes}}\n\n${inner}${colons}\n\n`;
}

export const frontmatter = (yaml: string): string => `---\n${yaml}\n---\n\n`;

/** Each diagnostic as its code and the text that it points at. */
export const problems = (source: string): string[] =>
  parsePipeline(source).diagnostics.map(({ code, span }) => `${code} ${source.slice(span.start, span.end)}`.trimEnd());

/** Prose in which it is easy to lose track of what is code. */
const PROSE = [
  "", "", "", "text", "node:20 at 10:30am", "# Heading", "---", "===", "* * *", "[link]: /url", "[link]:", "| a | b |",
  "- item", "1. item", "text\n2) item", "\n-", "  more", "   more", "    code", "\tcode", "> quote", ">", "> > quote", "  - inner",
  "```", "```js", "````", "~~~", "``` `x`", "  ```", "   ```", "    ```", "- ```", "1. ~~~", "> ```", "-\t```",
  "<!--", "-->", "<!-- note -->", "  <!--", "<details>", "</details>", "<b>", "<pre>", "</pre>", "<?php", "?>", "> <div>",
  ":::note\ntext\n:::", "::youtube{v=1}",
]; // prettier-ignore

const CELLS = [
  shell(),
  ":::shell\n```\necho ${v} \"$v\"\n```\n:::",
  ':::ai[A \\[title\\] &amp; more]{#ID model=opus tools="Read, Grep"}\nSay $v.\n:::',
  "::git[Push it]{#ID action=push remote='a b' allow-failure }",
  "  ::approval{#ID}",
  ":::approval{#ID}\n```yaml options\ntimeout: 5m\n```\n\nSure?\n:::",
  '::pipeline{#ID src=./a.md with.a="&quot;$v"}',
  ':::shell{#ID if="first.exit == 0" stdin=first.output background ready="test ${first.output}"}\n```\necho ${first.log}\n```\n:::',
]; // prettier-ignore

const { block } = fc.letrec<{ block: string }>((tie) => ({
  block: fc.oneof(
    { maxDepth: 2 },
    { arbitrary: fc.constantFrom(...PROSE), weight: 6 },
    { arbitrary: fc.constantFrom(...CELLS), weight: 4 },
    {
      arbitrary: fc
        .tuple(fc.constantFrom("group", "parallel", "loop"), fc.array(tie("block"), { minLength: 1, maxLength: 4 }))
        .map(([kind, blocks]) =>
          container(kind, kind === "loop" ? 'until="first.exit == 0"' : "", `${blocks.join("\n")}\n`),
        ),
      weight: 1,
    },
  ),
}));

export const documents: fc.Arbitrary<string> = fc
  .tuple(fc.array(block, { maxLength: 12 }), fc.constantFrom("\n", "\n", "\r\n"))
  .map(([blocks, ending]) => {
    let count = 0;
    const source = `${frontmatter("variables: { v: 1 }")}${shell("#first")}${blocks.join("\n")}\n`;
    return source.replace(/#ID/g, () => `#c${++count}`).replaceAll("\n", ending);
  });

const SCRAPS = [
  "a", "a", " ", "\n", "\n", "\r", "\t", "\uFEFF", "é", "😀", ":", ":::", "\n:::\n", "::::", "{", "}", "[", "]", "(", ")", '"', "'", "`",
  "```", "\\", "#", ".", "=", ",", "-", "---", "!", "&&", "*", "<!--", "-->", "<div>", "$", "$v", "${", "${first.output}", "$(", "<<E",
  " needs=all", " on=always", " retry=1", " critiques=first", "export w ", "$w",
]; // prettier-ignore

/** A small change to any text. */
export const edits: fc.Arbitrary<(text: string) => string> = fc
  .tuple(fc.noBias(fc.nat(9999)), fc.constantFrom(0, 0, 0, 1, 1, 5), fc.constantFrom("", ...SCRAPS))
  .map(([place, removed, added]) => (text: string) => {
    const at = Math.floor((text.length * place) / 9999);
    return text.slice(0, at) + added + text.slice(at + removed);
  });
