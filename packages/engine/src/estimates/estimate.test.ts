import { expect, test } from "vitest";
import { estimateRun } from "./estimate.ts";
import { formatEstimate } from "./wording.ts";

const planned = (id, kind, more = {}) => ({ key: id, id, kind, position: 0, action: "run", after: [], ...more });

/** Each cell's past runs, as [seconds, dollars]. */
const history = (samples) =>
  new Map(
    Object.entries(samples).map(([id, runs]) => [
      id,
      runs.map(([seconds, costUsd]) => ({ durationMs: seconds * 1000, costUsd })),
    ]),
  );

const said = (cells, samples = {}, options = {}) => formatEstimate(estimateRun({ cells }, history(samples), options));

const items = (count, more) => [
  planned("all", "each", more),
  ...Array.from({ length: count }, (_, index) => [
    planned("all", "item", { key: `all[${index}]`, parent: "all" }),
    planned("fix", "ai", { key: `all[${index}]/fix`, parent: `all[${index}]` }),
  ]).flat(),
];

test("cost is the sum of the cells, and time is the longest path", () => {
  const diamond = [
    planned("a", "shell"),
    planned("b", "ai", { after: ["a"] }),
    planned("c", "ai", { after: ["a"] }),
    planned("d", "shell", { after: ["b", "c"] }),
  ];
  expect(said(diamond, { a: [[1, 0]], b: [[20, 0.5]], c: [[10, 0.25]], d: [[2, 0]] })).toBe("about $0.75, about 23s");
});

test("one odd run moves the cost but not the time, and a run of unknown cost is left out", () => {
  expect(
    said([planned("a", "ai")], {
      a: [
        [10, 1],
        [3600, 3],
        [12, null],
      ],
    }),
  ).toBe("about $2.00, about 12s");
});

test("cells take turns in the slots that they have", () => {
  const samples = { fix: [[10, 0.1]] };
  expect(said(items(5), samples)).toBe("about $0.50, about 20s");
  expect(said(items(5, { concurrency: 5 }), samples)).toBe("about $0.50, about 10s");
  expect(said(items(5, { concurrency: 5 }), samples, { concurrency: 1 })).toBe("about $0.50, about 50s");
});

test("what has no history is unknown, never free", () => {
  const cells = [planned("a", "ai"), planned("b", "ai", { after: ["a"] })];
  expect(said(cells)).toBe("cost unknown, time unknown");
  expect(said(cells, {}, { declaredMs: 60_000 })).toBe("cost unknown, about 1m");
  expect(said(cells, { a: [[5, 0.2]] })).toBe("at least $0.20, at least 5s");
  expect(said(cells, { a: [[5, 0.2]], b: [[5, null]] }, { declaredMs: 60_000 })).toBe("at least $0.20, about 10s");
});

test("kept, skipped, stubbed and replayed cells cost nothing", () => {
  const cells = [planned("a", "ai", { action: "keep" }), planned("b", "ai", { action: "skip" }), planned("c", "ai")];
  expect(said(cells, {}, { stubs: { c: {} } })).toBe("no AI cost, about 0ms");
  expect(said(cells, {}, { replay: "run" })).toBe("no AI cost, about 0ms");
});

test("a list that is still to be made is as long as before, or as its limit", () => {
  const fix = [[10, 0.1]];
  expect(said(items(1, { openEnded: true }), { fix })).toBe("at least $0.10, at least 10s");
  expect(said(items(1, { openEnded: true }), { fix, all: [[50, 3]] })).toBe("about $3.00, about 50s");
  expect(said(items(1, { openEnded: true, limit: 3 }), { fix, all: [[50, 3]] })).toBe("about $0.30, about 10s");
});
