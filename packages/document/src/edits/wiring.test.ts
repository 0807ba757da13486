import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parsePipeline } from "../parse.ts";
import { cell, container, shell } from "../testing/documents.ts";
import { addCell, applyPatches, groupAsParallel, removeEdge, setEdge, waitsOf } from "./index.ts";

const shells = (...attributes) => attributes.map((each) => shell(each)).join("");
const openings = (source) => source.match(/^:+\w.*$/gm).map((line) => line.replace(/^:+(shell)?/, ""));
const NEW = { kind: "shell", id: "new", body: "true" };

function edited(source, edit, ...rest) {
  const result = edit(parsePipeline(source), ...rest);
  return result.refused ?? applyPatches(source, result.patches);
}

test("an edge is one small patch, and removing it gives the document back", () => {
  const source = shells("#a", "#b", "#c");
  const { patches } = setEdge(parsePipeline(source), "a", "c");
  expect(patches.map(({ start, end, text }) => [end - start, text])).toEqual([[0, " needs=b,a"]]);
  expect(edited(applyPatches(source, patches), removeEdge, "a", "c")).toBe(source);
  expect(openings(edited(source, removeEdge, "a", "b"))).toEqual(["{#a}", "{#b needs=none}", "{#c}"]);
});

test("a condition is spelled with on where all edges share it, and lets no failure through to the cell below", () => {
  const handled = edited(shells("#a", "#b", "#c"), setEdge, "a", "b", "failure");
  expect(openings(handled)).toEqual(["{#a}", "{#b on=failure}", "{#c}"]);
  const named = parsePipeline(shells("#a", "#b", "#x needs=none", "#c needs=b"));
  const { patches, notes } = setEdge(named, "a", "b", "always");
  expect(openings(applyPatches(named.source, patches)).at(-1)).toBe("{#c needs=b,a}");
  expect(notes).toEqual([expect.stringContaining("“c” now follows “a” too")]);
  const mixed = edited(shells("#a", "#b", "#c needs=a,b"), setEdge, "a", "c", "always");
  expect(openings(mixed).at(-1)).toBe("{#c needs=a:always,b}");
});

test("a cell that gains a needs still waits for the handler above it", () => {
  const source = shells("#x", "#a", "#undo on=failure", "#c");
  expect(openings(edited(source, setEdge, "x", "c")).at(-1)).toBe("{#c needs=a,undo,x}");
});

test("a cycle, an edge out of an each and a misspelled needs are refused with the reason", () => {
  expect(edited(shells("#a", "#b", "#c"), setEdge, "c", "a")).toBe("These cells wait for each other: a → c → b → a.");
  const each = container("each", '#many over="[1]"', shell("#in")) + shell("#out");
  expect(edited(each, setEdge, "in", "out")).toMatch(/once for each item/);
  expect(edited(shells("#a", "#b needs=typo"), setEdge, "a", "b")).toMatch(/must be fixed first.*typo/);
});

test("a new cell goes last, on a branch, into an edge or into a container", () => {
  const source = shells("#a", "#b", "#c");
  const added = (placement) => openings(edited(source, addCell, NEW, placement)).join(" ");
  expect(added({})).toBe("{#a} {#b} {#c} {#new}");
  expect(added({ after: "a" })).toBe("{#a} {#b} {#new needs=a} {#c needs=b}");
  expect(added({ after: "a", before: "b" })).toBe("{#a} {#new} {#b} {#c}");
  const group = container("parallel", "#p", shell("#a"));
  expect(edited(group, addCell, NEW, { inside: "p" })).toBe(container("parallel", "#p", shells("#a", "#new")));
});

test("an id that comes from a cell's position is written down only once something names it", () => {
  const source = ":::shell\n```\ntrue\n```\n:::\n\n".repeat(3).replaceAll("\n", "\r\n");
  const next = edited(source, addCell, NEW, { after: "shell-1" });
  expect(openings(next)).toEqual(["{#shell-1}", "{#shell-2}", "{#new needs=shell-1}", "{needs=shell-2}"]);
  expect(next).not.toMatch(/[^\r]\n/);
});

test("what the format adds by itself is told", () => {
  const pipeline = parsePipeline(shells("#a", "#b", "#c"));
  expect(addCell(pipeline, { kind: "approval" }, { after: "a" }).notes).toEqual(["“c” now waits for “approval”."]);
  const reader = parsePipeline(shell("#a") + cell("ai", "#b", "${a.output}"));
  expect(removeEdge(reader, "a", "b").notes).toEqual(["“b” still waits for “a”: it reads that cell."]);
});

test("grouping a chain or a diamond leaves a plain parallel", () => {
  const plain = shell("#a") + container("parallel", "#parallel", shells("#b", "#c")) + shell("#d");
  expect(edited(shells("#a", "#b", "#c", "#d"), groupAsParallel, "b", "c")).toBe(plain);
  expect(edited(shells("#a", "#b", "#c needs=a", "#d needs=b,c"), groupAsParallel, "b", "c")).toBe(plain);
  const handled = edited(shells("#a", "#b", "#undo on=failure"), groupAsParallel, "a", "b");
  expect(openings(handled).at(-1)).toBe("{#undo on=failure needs=b}");
  expect(edited(shells("#a", "#b") + cell("approval", "#ok"), groupAsParallel, "a", "ok")).toMatch(/hold back/);
});

test("any series of edits keeps the document valid, and changes no edge unasked and untold", async () => {
  const step = fc.record({
    action: fc.constantFrom("add", "add", "splice", "edge", "edge", "remove", "group"),
    a: fc.nat(99),
    b: fc.nat(99),
    on: fc.constantFrom("success", "success", "failure", "always"),
  });
  const start = shells("#a", "#b", "#h on=failure") + container("group", "#g", shells("#c", "#d")) + shell("#e");
  await fc.assert(
    fc.property(fc.array(step, { minLength: 4, maxLength: 12 }), (steps) => {
      let before = parsePipeline(start);
      for (const { action, a, b, on } of steps) {
        const ids = [...before.byId.keys()];
        const [other, to] = [ids[a % ids.length], ids[b % ids.length]];
        const expected = new Map(ids.map((id) => [id, waitsOf(before.byId.get(id))]));
        const [from = other] = action === "edge" ? [] : expected.get(to).keys();
        const result = {
          add: () => addCell(before, NEW, { after: to }),
          splice: () => addCell(before, NEW, { after: from, before: to }),
          edge: () => setEdge(before, from, to, on),
          remove: () => removeEdge(before, from, to),
          group: () => groupAsParallel(before, other, to),
        }[action]();
        if (result.refused) continue;
        const after = parsePipeline(applyPatches(before.source, result.patches));
        const waits = (id) => waitsOf(after.byId.get(id));
        expect(after.diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
        if (action === "edge") expect(waits(to).get(from)).toBe(on);
        if (action === "remove") expect(waits(to).has(from)).toBe(false);
        if (action === "add") expect([...waits(result.cell)]).toEqual([[to, "success"]]);
        else expected.delete(to);
        const grouped = action === "group" ? after.byId.get(result.cell).children.map(({ id }) => id) : [];
        for (const [id, old] of expected) {
          if (result.notes.some((note) => note.startsWith(`“${id}” now follows`))) old.set(from, "success");
          if (![id, ...old.keys()].some((each) => grouped.includes(each))) expect(waits(id), after.source).toEqual(old);
        }
        before = after;
      }
    }),
    { seed: 5, numRuns: 25 },
  );
});
