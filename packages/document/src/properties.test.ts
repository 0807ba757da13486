import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { directiveFromMarkdown } from "mdast-util-directive";
import { directive } from "micromark-extension-directive";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { expect, test } from "vitest";
import { codeFrame, createParser, isKind, parsePipeline } from "./index.ts";
import { documents, edits, frontmatter, shell } from "./testing/documents.ts";

const runs = (numRuns) => ({ seed: 7, numRuns: numRuns * Number(process.env.FUZZ ?? 1) });

const remark = unified()
  .data("micromarkExtensions", [{ flow: directive().flow }])
  .data("fromMarkdownExtensions", [directiveFromMarkdown()])
  .use(remarkParse);

/** Our cells in a parse of the whole document. */
function cellsByRemark(node) {
  if (!node.type.endsWith("Directive") || !isKind(node.name)) return (node.children ?? []).flatMap(cellsByRemark);
  const { id: _id, ...attributes } = node.attributes;
  const label = node.type === "leafDirective" ? node : node.children.find((child) => child.data?.directiveLabel);
  return {
    kind: node.name,
    start: node.position.start.offset,
    title: label?.children[0]?.value,
    attributes,
    code: node.name === "shell" ? node.children.find((child) => child.type === "code").value.trim() : undefined,
    children: node.children.flatMap(cellsByRemark),
  };
}

function cellsByScan(source, cells) {
  return cells.map(({ kind, span, title, syntax, children }) => ({
    kind,
    start: span.start,
    title,
    attributes: Object.fromEntries(
      syntax.attributes.filter((each) => each.place === "line").map((each) => [each.name, each.text ?? ""]),
    ),
    code: syntax.code && source.slice(syntax.code.content.start, syntax.code.content.end).trim(),
    children: cellsByScan(source, children),
  }));
}

test("a document that may run has just the cells that remark finds in the whole of it", async () => {
  let compared = 0;
  await fc.assert(
    fc.property(documents, (source) => {
      const { cells, diagnostics } = parsePipeline(source);
      if (diagnostics.some(({ severity }) => severity === "error")) return;
      compared++;
      expect(cellsByScan(source, cells)).toEqual([cellsByRemark(remark.parse(source))].flat());
    }),
    runs(500),
  );
  expect(compared).toBeGreaterThan(250);
});

test("after any edits, a parser that is kept gives what a new one does", async () => {
  let reused = 0;
  await fc.assert(
    fc.property(documents, fc.array(edits, { minLength: 1, maxLength: 4 }), (source, changes) => {
      const parser = createParser();
      const first = parser.parse(source);
      let text = source;
      for (const change of changes) {
        text = change(text);
        const pipeline = parser.parse(text);
        expect(pipeline).toEqual(parsePipeline(text));
        if (pipeline.frontmatter === first.frontmatter) reused++;
      }
      expect(first).toEqual(parsePipeline(source));
    }),
    runs(400),
  );
  expect(reused).toBeGreaterThan(25);
});

test("a mistake typed into prose is noticed by a parser that is kept", () => {
  const parser = createParser();
  parser.parse(`${shell()}approval\n\n${shell()}`);
  expect(parser.parse(`${shell()}:approval\n\n${shell()}`).diagnostics).toMatchObject([{ code: "not-a-cell" }]);
});

function expectWhole(source) {
  const { blocks, diagnostics, byId } = parsePipeline(source);
  const joined = (list) => list.map(({ span }) => source.slice(span.start, span.end)).join("");
  expect(joined(blocks)).toBe(source);
  for (const { cell, children } of blocks.filter((block) => block.children?.length > 0)) {
    expect(source.slice(0, cell.syntax.inner.end).endsWith(joined(children))).toBe(true);
  }
  for (const { span, message, fix } of diagnostics) {
    expect(0 <= span.start && span.start <= span.end && span.end <= source.length).toBe(true);
    expect([message, fix, codeFrame(source, span)]).not.toContain("");
  }
  for (const { edges } of byId.values()) expect(edges.filter(({ from }) => !byId.has(from))).toEqual([]);
}

test("however a document is damaged, its blocks tile it and each mistake has a place and a fix", async () => {
  await fc.assert(
    fc.property(documents, fc.array(edits, { maxLength: 30, size: "max" }), (source, changes) =>
      expectWhole(changes.reduce((text, change) => change(text), source)),
    ),
    runs(600),
  );
});

test("a damaged expression is either read or reported", async () => {
  const starts = fc.constantFrom(
    '!(first.output.a[0] >= -1.5 || contains([\'a\', v], "b\\"")) && ${v} != null',
    "v",
    "",
  );
  await fc.assert(
    fc.property(starts, fc.array(edits, { maxLength: 4 }), (start, changes) => {
      const text = JSON.stringify(changes.reduce((each, change) => change(each), start));
      const source = `${frontmatter("variables: {v: 1}")}${shell("#first")}:::approval{#it}\n~~~yaml options\nif: ${text}\n~~~\n:::`;
      const { byId, diagnostics } = parsePipeline(source);
      expect(byId.get("it").options.if === undefined).toBe(diagnostics.length > 0);
      expectWhole(source);
    }),
    runs(600),
  );
});

const corpus = join(import.meta.dirname, "../../../../shared/corpus/markdown");

test.skipIf(!existsSync(corpus))("other people's markdown has no cells, and hides none that is added to it", () => {
  const files = readdirSync(corpus, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.length).toBeGreaterThan(0);
  for (const { parentPath, name } of files) {
    const source = readFileSync(join(parentPath, name), "utf8");
    const codes = (text) =>
      parsePipeline(text)
        .diagnostics.filter(({ severity }) => severity === "error")
        .map(({ code }) => code);
    expect(codes(source), name).toEqual(["no-cells"]);
    expect(codes(`${source}\n\n${shell()}`), name).toEqual([]);
    expectWhole(source);
  }
});
