import { deleteBlocks, insertCell, moveBlocks, setBody, setOption, setTitle } from "@lanebook/document";
import { afterEach, expect, test, vi } from "vitest";
import { createGrouper } from "../cells/groups.ts";
import { SourceText } from "../code/source-text.ts";
import { createDocument } from "./store.ts";

const ask = (head, text) => `:::ai${head}\n${text}\n:::\n`;
const SOURCE = `# Title\n\n${ask("{#a}", "one")}\n${ask("[Second]", "two")}\n${ask("{#c}", "three")}`;
const placeOf = (doc, id) => doc.getState().places.find(({ cell }) => cell?.id === id);
const type = (doc, id, text) => {
  const { key } = placeOf(doc, id).node;
  doc.editCell(key, (pipeline, cell) => setBody(pipeline, cell, text), { typing: key });
};

afterEach(() => vi.useRealTimers());

test("typing is undone at once, up to a pause or a change of place", () => {
  vi.useFakeTimers();
  const doc = createDocument("p.md", SOURCE);
  for (const text of ["one!", "one!!", "on"]) type(doc, "a", text);
  vi.advanceTimersByTime(2000);
  type(doc, "a", "only");
  type(doc, "c", "3");
  const seen = [];
  for (; doc.can("undo"); seen.push(doc.getState().source)) doc.undo();
  expect(seen).toEqual([SOURCE.replace("one", "only"), SOURCE.replace("one", "on"), SOURCE]);
  while (doc.can("redo")) doc.redo();
  expect(doc.getState().source).toBe(SOURCE.replace("one", "only").replace("three", "3"));
});

test("a change of view state takes its turn on the same stack", () => {
  const doc = createDocument("p.md", SOURCE);
  let x = 1;
  type(doc, "a", "1");
  doc.applyPatches([], { view: { undo: () => (x = 0), redo: () => (x = 1) } });
  doc.undo();
  expect([x, doc.getState().source]).toEqual([0, SOURCE.replace("one", "1")]);
  doc.redo();
  expect(x).toBe(1);
});

test("undo steps around a change made elsewhere, and never reverts it", () => {
  const doc = createDocument("p.md", SOURCE);
  const theirs = (text) => text.replace("# Title", "# A longer title").replace("two", "2");
  type(doc, "a", "mine");
  type(doc, "c", "also mine");
  doc.takeOutsideText(theirs(doc.getState().source));
  doc.undo();
  doc.undo();
  expect(doc.getState().source).toBe(theirs(SOURCE));
});

test("a step that would cut into someone else's change is dropped", () => {
  const doc = createDocument("p.md", SOURCE);
  doc.applyPatches(insertCell(doc.getState().pipeline, SOURCE.length, { kind: "ai", body: "new" }).patches);
  const edited = doc.getState().source.replace("new", "now theirs");
  doc.takeOutsideText(edited);
  doc.undo();
  expect(doc.getState().source).toBe(edited);
});

test("a key press replaces one node, and a block keeps its key when it is retitled or moved", () => {
  const doc = createDocument("p.md", SOURCE);
  const before = doc.getState().blocks;
  type(doc, "a", "one more");
  expect(doc.getState().blocks.filter((node) => !before.includes(node))).toEqual([placeOf(doc, "a").node]);

  const keys = (...ids) => ids.map((id) => placeOf(doc, id).node.key);
  const [second, c] = keys("second", "c");
  doc.editCell(second, (pipeline, cell) => setTitle(pipeline, cell, "Other"));
  doc.editCell(second, (pipeline, cell) => setOption(pipeline, cell, "retry", 1));
  doc.applyPatches(moveBlocks(doc.getState().pipeline, placeOf(doc, "c").span, 0).patches);
  expect(keys("other", "c")).toEqual([second, c]);
});

test("deleting a cell leaves the other groups of a long document as they are", () => {
  const doc = createDocument("p.md", Array.from({ length: 100 }, (_, n) => ask(`{#n${n}}`, "Go")).join("\n"));
  const group = createGrouper(40, (node) => node?.key);
  const before = group(doc.getState().blocks);
  doc.applyPatches(deleteBlocks(doc.getState().pipeline, placeOf(doc, "n3").span).patches);
  const after = group(doc.getState().blocks);
  expect(after.flat()).toEqual(doc.getState().blocks);
  expect(after.map((members, index) => members === before[index])).toEqual([false, true, true, true, true]);
});

test("the Source view's offsets skip a BOM and carriage returns", () => {
  const source = "\uFEFFa\r\n\r\nb\nc";
  const shown = new SourceText(source);
  const offsets = [...shown.text, ""].map((_, offset) => shown.toSource(offset));
  expect(offsets).toEqual([1, 2, 4, 6, 7, 8, 9]);
  expect(offsets.map((offset) => shown.toShown(offset))).toEqual([0, 1, 2, 3, 4, 5, 6]);
});
