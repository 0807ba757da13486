import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { narrowPatch } from "@lanebook/document";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { collectDefinitions, parseChunks } from "../markdown/parse.ts";
import { rewrite } from "./rewrite.ts";

const CORPUS = join(import.meta.dirname, "../../../../../../shared/corpus/markdown");
/** Raise it for a wider search. */
const EDITS_PER_FILE = Number(process.env.PROSE_EDITS ?? 4);

/** Changes a copy of the text's tree, as the editor would, and gives the text that is saved. */
function edit(source, change) {
  const definitions = collectDefinitions([source]);
  const root = { children: parseChunks(source, definitions).flatMap((chunk) => structuredClone(chunk.nodes)) };
  change(root);
  return rewrite(source, root.children, { definitions, ending: source.includes("\r") ? "\r\n" : "\n" })?.text;
}

const OPAQUE = new Set(["html", "footnoteDefinition"]);
const all = (node) => (OPAQUE.has(node.type) ? [] : [node, ...(node.children ?? []).flatMap(all)]);
const text = (value) => ({ type: "text", value });
const paragraph = (value) => ({ type: "paragraph", children: [text(value)] });
const item = (value) => ({ type: "listItem", children: [paragraph(value)] });
const retype = (from, to) => (root) => {
  const node = all(root).find((each) => each.value?.includes(from));
  node.value = node.value.replace(from, to);
};

test.each([
  [
    "a wrapped quote",
    "> one &amp; \\*\r\n>   two  \r\n> three",
    "two",
    "twos",
    "> one &amp; \\*\r\n>   twos  \r\n> three",
  ],
  ["a padded table", "a   | b\n:-- |--\n1   | x", "x", "x|y", "a   | b\n:-- |--\n1   | x\\|y"],
  [
    "an empty line of code",
    "1. a\n\n   ```\n   x\n\n   y\n   ```",
    "x\n",
    "x\nz",
    "1. a\n\n   ```\n   x\n   z\n   y\n   ```",
  ],
  ["a fence in a fence", "```\nx\n```", "x", "```\nx", "````\n```\nx\n````"],
  ["indented code", "    x", "x", "x\ny", "    x\n    y"],
  ["harmless punctuation", "a", "a", "2 * 3 in snake_case [sic] <3", "2 * 3 in snake_case [sic] <3"],
  ["what would be a heading", "a", "a", "# a", "\\# a"],
  ["what would be a list", "a", "a", "1. a", "1\\. a"],
  ["what would be a tag", "a <b", "<b", "<b>", "a \\<b>"],
  ["a space before a wrap", "one\ntwo", "one", "one more", "one more\ntwo"],
  ["a link in bold", "**[a](b)** _c_", "c", "cd", "**[a](b)** _cd_"],
  ["a link by its label", "[a]\n\n[a]: b", "a", "ab", "[ab][a]\n\n[a]: b"],
  ["an autolink", "<https://a.test> b", " b", ", b", "<https://a.test>, b"],
])("typing in %s", (_name, source, from, to, expected) => {
  expect(edit(source, retype(from, to))).toBe(expected);
});

test.each([
  ["*   a\n*   c", "*   a\n*   b\n*   c"],
  ["1) a\n2) c", "1) a\n2) b\n3) c"],
  ["1. a\n1. c", "1. a\n1. b\n1. c"],
  ["> + a\r\n>\r\n> + c", "> + a\r\n>\r\n> + b\r\n>\r\n> + c"],
])("a new item follows the habits of %j", (source, expected) => {
  const insert = (root) =>
    all(root)
      .find((node) => node.type === "list")
      .children.splice(1, 0, item("b"));
  expect(edit(source, insert)).toBe(expected);
});

test("splitting a paragraph keeps the spelling of both halves", () => {
  const split = ({ children }) => children.push({ type: "paragraph", children: children[0].children.splice(2) });
  expect(edit("a __b__ c\nd _e_", split)).toBe("a __b__\n\nc\nd _e_");
});

test("nesting an item moves all of its lines", () => {
  const nest = ({ children: [list] }) =>
    list.children[0].children.push({ type: "list", children: [list.children.pop()] });
  expect(edit("* a\n* b\n  c\n\n  ```\n  d\n  ```", nest)).toBe("* a\n  * b\n    c\n\n    ```\n    d\n    ```");
});

test("emphasis that no plain spelling can say is still written", () => {
  const stress = ({ children: [line] }) =>
    line.children.splice(1, 1, { type: "emphasis", children: [text(": Th")] }, text("e"));
  expect(edit("**a**: The", stress)).toBe("**a**_: Th_&#101;");
});

test("what markdown cannot hold yet changes nothing", () => {
  expect(edit("a", retype("a", "a "))).toBe("a");
  expect(edit("a", ({ children }) => children.push(paragraph("")))).toBe("a");
});

/** Each takes a tree and a source of choices. */
const EDITS = {
  punctuation(root, pick) {
    const node = pick(all(root).filter((each) => each.value));
    const at = pick([...node.value.matchAll(/./gsu)]).index;
    node.value = node.value.slice(0, at) + pick([..."*_`[]<>#|\\&!~-+:. "]) + node.value.slice(at);
  },
  erase(root, pick) {
    const node = pick(all(root).filter((each) => each.value));
    node.value = [...node.value].toSpliced(pick([...[...node.value].keys()]), pick([1, 1, 5, 200])).join("");
  },
  style(root, pick) {
    const { children } = pick(all(root).filter((each) => each.children?.some((child) => child.type === "text")));
    const node = pick(children.filter((child) => child.type === "text"));
    const characters = [...node.value];
    const from = pick([...characters.keys()]);
    const [before, marked] = [characters.splice(0, from), characters.splice(0, pick([1, 4, 30]))];
    const mark = { type: pick(["strong", "emphasis", "delete"]), children: [text(marked.join(""))] };
    children.splice(children.indexOf(node), 1, text(before.join("")), mark, text(characters.join("")));
  },
  blocks(root, pick) {
    const { children } = pick([root, ...all(root).filter((each) => /^(listItem|blockquote)$/.test(each.type))]);
    const at = pick([0, ...children.keys()]);
    const old = children.slice(at, at + 1);
    const quoted = { type: "blockquote", children: old };
    const listed = { type: "list", ordered: pick([true, false]), children: [{ type: "listItem", children: old }] };
    const wraps = old[0]?.type === "paragraph" ? [[quoted], [listed], [{ ...old[0], type: "heading", depth: 2 }]] : [];
    children.splice(at, 1, ...pick([[], [...old, paragraph("new")], [paragraph("new"), ...old], ...wraps]));
  },
};

describe.skipIf(!existsSync(CORPUS))("on other people's markdown", () => {
  const files = existsSync(CORPUS) ? readdirSync(CORPUS) : [];
  test.each(files)("%s", async (name) => {
    const original = readFileSync(join(CORPUS, name), "utf8");
    const choices = await fc.sample(fc.nat(), { seed: original.length, numRuns: EDITS_PER_FILE * 20, unbiased: true });
    const pick = (list) => list[choices.pop() % list.length];
    expect(edit(original, () => {})).toBe(original);

    for (let round = 0; round < EDITS_PER_FILE; round++) {
      const source = round % 2 ? original.replace(/\r?\n/g, "\r\n") : original;
      const change = (saved) => narrowPatch(source, { start: 0, end: source.length }, saved ?? "")[0];
      const typed = edit(source, (root) => {
        const plain = all(root).filter((node) => node.type !== "linkReference" && node.children);
        const node = pick(
          plain.flatMap(({ children }) => children.filter((each) => each.value && !OPAQUE.has(each.type))),
        );
        const at = pick([...node.value.matchAll(/(?<!\r)\n|[^\n]/gu)]).index;
        node.value = `${node.value.slice(0, at)}字${node.value.slice(at)}`;
      });
      // Between punctuation and the end of emphasis, a letter can only be written as an entity.
      const { start, end, text } = change(typed?.replace(/(?<=[*_~])&#23383;|&#23383;(?=[*_~])/, "字"));
      expect
        .soft(
          [source.slice(start, end), text].map((part) => part.slice(0, 80)),
          JSON.stringify(source.slice(start - 40, start + 40)),
        )
        .toEqual(["", "字"]);

      const kind = pick(Object.keys(EDITS));
      expect
        .soft(
          edit(source, (root) => EDITS[kind](root, pick)),
          `${kind} in round ${round}`,
        )
        .toBeDefined();
    }
  });
});
