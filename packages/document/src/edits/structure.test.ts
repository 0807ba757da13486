import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parsePipeline } from "../parse.ts";
import {
  applyPatches,
  deleteBlocks,
  duplicateBlocks,
  fenceToCell,
  insertCell,
  invertPatches,
  moveBlocks,
  pasteBlocks,
  replaceLines,
  slice,
  unwrapCell,
  wrapBlocks,
} from "./index.ts";

const F = "```";
const push = (id) => `::git{#${id} action=push}`;
const doc = (...blocks) => `${blocks.join("\n\n")}\n`;

function edit(source, change) {
  const pipeline = parsePipeline(source);
  const { patches, placed } = change(pipeline, (id) => pipeline.byId.get(id).span);
  const result = applyPatches(source, patches);
  return { result, placed: placed && slice(result, placed) };
}

test.each([
  ["", 0, "::approval{#approval}\n"],
  ["\uFEFF", 1, "\uFEFF::approval{#approval}\n"],
  ["# A", 3, "# A\n\n::approval{#approval}"],
  ["# A\r\n", 0, "::approval{#approval}\r\n\r\n# A\r\n"],
  ["a\nb\n", 2, "a\n\n::approval{#approval}\n\nb\n"],
  ["a\n\n\nb\n", 3, "a\n\n::approval{#approval}\n\n\nb\n"],
  ["::approval{#approval}\n", 22, "::approval{#approval}\n\n::approval{#approval-2}\n"],
])("a cell goes into %j at %i", (source, offset, expected) => {
  expect(edit(source, (pipeline) => insertCell(pipeline, offset, { kind: "approval" })).result).toBe(expected);
});

test("deleting a cell leaves the paragraphs around it apart", () => {
  const remove = (source) => edit(source, (pipeline, at) => deleteBlocks(pipeline, at("a"))).result;
  expect(remove(doc("One", push("a"), "Two"))).toBe(doc("One", "Two"));
  expect(remove(`One\n${push("a")}\nTwo\n`)).toBe(doc("One", "Two"));
  expect(remove(`\uFEFF${doc(push("a"), "Two")}`)).toBe("\uFEFFTwo\n");
});

test("a cell moves into a container, whose fences grow, and out again", () => {
  const ask = ":::ai{#a}\nHi\n:::";
  const inside = edit(doc(ask, ":::group{#g}", push("b"), ":::"), (pipeline, at) =>
    moveBlocks(pipeline, at("a"), at("b").end),
  );
  expect(inside).toEqual({ result: doc("::::group{#g}", push("b"), ask, "::::"), placed: ask });
  const outside = edit(inside.result, (pipeline, at) => moveBlocks(pipeline, at("a"), at("g").end));
  expect(outside.result).toBe(doc("::::group{#g}", push("b"), "::::", ask));
});

test("a copy gets fresh ids, and its references stay within it", () => {
  const loop = (n) =>
    `::::loop{#l${n} until="t${n}.exit == 0" needs=first}\n:::shell{#t${n}}\n${F}\nls\n${F}\n:::\n::::`;
  const { result } = edit(doc(push("first"), loop("")), (pipeline, at) => duplicateBlocks(pipeline, at("l")));
  expect(result).toBe(doc(push("first"), loop(""), loop("-2")));
});

test("a reference to a cell without an id keeps its meaning when cells are renumbered", () => {
  const source = doc(":::ai\nOne\n:::", ":::ai{#b}\n${ai-1.output}\n:::");
  const { result } = edit(source, (pipeline) => pasteBlocks(pipeline, 0, ":::ai{#new}\r\nZero\r\n:::"));
  expect(result).toBe(doc(":::ai{#new}\nZero\n:::", ":::ai{#ai-1}\nOne\n:::", ":::ai{#b}\n${ai-1.output}\n:::"));
});

test("cells are wrapped in a container and unwrapped", () => {
  const source = doc("# A", push("a"), "Text", push("b"));
  const wrapped = edit(source, (pipeline, at) =>
    wrapBlocks(pipeline, { start: at("a").start, end: at("b").end }, { kind: "parallel" }),
  );
  expect(wrapped.result).toBe(doc("# A", "::::parallel{#parallel}", push("a"), "Text", push("b"), "::::"));
  expect(edit(wrapped.result, (pipeline) => unwrapCell(pipeline, pipeline.cells[0])).result).toBe(source);
});

test("a plain fence becomes a cell and keeps its bytes", () => {
  const fence = `~~~~sh title="x"\r\n:::\r\n~~~\r\n~~~~`;
  const { result } = edit(`Run:\r\n${fence}\r\nDone`, (pipeline) => fenceToCell(pipeline, 6));
  expect(result).toBe(`Run:\r\n::::shell{#shell}\r\n\r\n${fence}\r\n\r\n::::\r\nDone`);
  expect(parsePipeline(result).cells[0].script.code).toContain(":::\n~~~");
});

test("cells under a list item stay under it", () => {
  const under = (...blocks) => doc("10. Step", ...blocks.map((block) => block.replace(/^(?=.)/gm, "    ")), "11. Next");
  const fence = `${F}sh\nls\n${F}`;
  const cell = `:::shell{#shell}\n\n${fence}\n\n:::`;
  expect(edit(under(fence), (pipeline) => fenceToCell(pipeline, 14)).result).toBe(under(cell));
  const { result } = edit(under(push("a"), cell), (pipeline, at) => duplicateBlocks(pipeline, at("a")));
  expect(result).toBe(under(push("a"), push("a-2"), cell));
  expect(parsePipeline(result).cells).toHaveLength(3);
});

test("prose gets blank lines around it, which go when it does", () => {
  const source = doc(push("a"), push("b"));
  const gap = (text) => parsePipeline(text).blocks[1].span;
  const written = applyPatches(source, replaceLines(source, gap(source), "Hello\n\n"));
  expect(written).toBe(doc(push("a"), "Hello", push("b")));
  expect(applyPatches(written, replaceLines(written, gap(written), ""))).toBe(source);
});

test("random changes of structure keep every cell whole, and can be taken back", async () => {
  const start = doc(
    "---\nname: x\n---",
    "# Title",
    `:::shell[One]\n${F}sh\nls\n${F}\n:::\n${push("p")}`,
    "::::group\nInside\n:::ai\nHi\n:::\n::::",
    `::::ai{#colons}\n:::\n::::`,
  );
  const step = fc.tuple(fc.nat(5), fc.nat(), fc.nat(), fc.boolean());
  const count = (cell) => 1 + cell.children.reduce((sum, child) => sum + count(child), 0);
  function check(steps, ending) {
    let source = start.replaceAll("\n", ending);
    for (const [action, first, second, before] of steps) {
      const pipeline = parsePipeline(source);
      const cells = [...pipeline.byId.values()];
      if (cells.length === 0) return;
      const [cell, other] = [cells[first % cells.length], cells[second % cells.length]];
      const offset = before ? other.span.start : other.span.end;
      const [{ patches }, added] = [
        () => [insertCell(pipeline, offset, { kind: "ai", body: "Go" }), 1],
        () => [deleteBlocks(pipeline, cell.span), -count(cell)],
        () => [moveBlocks(pipeline, cell.span, offset), 0],
        () => [duplicateBlocks(pipeline, cell.span), count(cell)],
        () => [wrapBlocks(pipeline, cell.span, { kind: "group" }), 1],
        () => (cell.kind === "group" ? [unwrapCell(pipeline, cell), -1] : [{ patches: [] }, 0]),
      ][action]();
      const next = applyPatches(source, patches);
      const after = parsePipeline(next);
      expect(after.byId.size).toBe(cells.length + added);
      expect(after.diagnostics.filter(({ code }) => !/empty|no-cells/.test(code))).toEqual([]);
      expect(next.replaceAll(ending, "")).not.toMatch(/[\r\n]/);
      expect(applyPatches(next, invertPatches(source, patches))).toBe(source);
      source = next;
    }
  }
  await fc.assert(fc.property(fc.array(step, { maxLength: 8 }), fc.constantFrom("\n", "\r\n"), check), {
    seed: 4,
    numRuns: 100,
  });
});
