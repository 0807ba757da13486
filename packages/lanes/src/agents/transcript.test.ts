import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { dice } from "../../../engine/src/testing/random-pipelines.ts";
import { readTranscript } from "../../../kernel/src/claude/transcripts.ts";
import { buildWorkflowGraph, renderWorkflowMermaid, renderWorkflowSVG } from "../index.ts";

const SAVED = readTranscript(join(import.meta.dirname, "fixtures/00000000-0000-4000-8000-000000000001.jsonl"));
const STREAM = readFileSync(
  join(import.meta.dirname, "../../../engine/src/agents/fixtures/subagents-fan-out.jsonl"),
  "utf8",
);
const CORPUS = join(import.meta.dirname, "../../../../../shared/corpus/transcripts");

const graphOf = (text, subagents = []) =>
  buildWorkflowGraph({ transcript: { name: "session.jsonl", text, subagents } });
const shapeOf = ({ lanes, edges }) => ({ lanes: lanes.map(({ id, title, parent }) => ({ id, title, parent })), edges });
const crossings = ({ lanes, nodes, edges }) => {
  const titleOf = (id) => lanes.find((lane) => lane.id === nodes.find((node) => node.id === id).lane).title;
  return edges
    .filter(({ kind }) => kind !== "sequence")
    .map(({ from, kind, to, inferred }) => `${titleOf(from)} ${kind} ${titleOf(to)}${inferred ? "?" : ""}`);
};

test("the live stream and the saved transcript of one fan-out give the same lanes and edges, none inferred", () => {
  const saved = buildWorkflowGraph({ transcript: SAVED });
  expect(shapeOf(graphOf(STREAM))).toEqual(shapeOf(saved));
  expect(crossings(saved)).toEqual([
    "main spawn plain",
    "plain fan-in main",
    "main spawn nested",
    "nested fan-in main",
    "main spawn background",
    "background fan-in main",
    "nested spawn leaf",
    "leaf fan-in nested",
  ]);
});

test("usage counts once for each message", () => {
  const { lanes } = buildWorkflowGraph({ transcript: SAVED });
  expect(lanes.map(({ tokens }) => tokens.output)).toEqual([600, 400, 400, 200, 200]);
  expect(lanes.reduce((sum, { costUsd }) => sum + costUsd, 0)).toBeCloseTo(0.036, 9);
});

test.each([
  ["a price is a guess", '"hasUnknownModelCost":false', '"hasUnknownModelCost":true'],
  ["the total is older than the last replies", '"inputTokens":9000', '"inputTokens":4000'],
])("where %s, lanes have tokens and no cost", (_, from, to) => {
  const { lanes } = graphOf(SAVED.text.replace(from, to), SAVED.subagents);
  expect(lanes.map(({ costUsd, tokens }) => [costUsd, tokens.output > 0])).toEqual(Array(5).fill([undefined, true]));
});

test("without ids, a subagent is matched by its prompt, then by a start within a minute", () => {
  const row = (type, second, content, id) =>
    JSON.stringify({ type, timestamp: new Date(1e12 + second * 1000), message: { id, content } });
  const call = (id, prompt) => ({ type: "tool_use", id, name: "Task", input: { description: id, prompt } });
  const agent = (id, second, prompt) => ({
    id,
    text: `${row("user", second, prompt)}\n${row("assistant", second + 1, "Done.", id)}`,
  });
  const main = [
    row("user", 0, "Go."),
    row("assistant", 1, [call("first", "Lost"), call("second", "Count them.")], "m1"),
  ].join("\n");
  const graph = graphOf(main, [
    agent("a", 2, "Count them."),
    agent("b", 30, "Reworded."),
    agent("c", 500, "Much later."),
  ]);
  expect(graph.lanes.map(({ id, title }) => `${id} ${title}`)).toEqual([
    "main main",
    "b first",
    "a second",
    "c Much later.",
  ]);
  expect(crossings(graph)).toEqual(["main spawn first?", "main spawn second?"]);
});

test("a cut line gives a warning and the rest", () => {
  const graph = graphOf(SAVED.text.slice(0, SAVED.text.indexOf("All three done")), SAVED.subagents);
  expect(graph.warnings).toEqual([expect.stringMatching(/^session.jsonl: line \d+ is cut or damaged/)]);
  expect(graph.lanes).toHaveLength(5);
});

test("no damage makes a transcript or a stream throw", () => {
  const junk = [null, 7, "", [], {}, [null], "main", { type: "text" }];
  for (let seed = 0; seed < 120; seed++) {
    const roll = dice(seed);
    const damage = (text) =>
      text
        .trim()
        .split("\n")
        .map((line) =>
          roll(3) > 0
            ? line
            : JSON.stringify(
                JSON.parse(line, (_, value) => (roll(15) === 0 ? structuredClone(junk[roll(junk.length)]) : value)),
              ),
        )
        .join("\n");
    const graph =
      seed % 2
        ? graphOf(damage(STREAM))
        : graphOf(
            damage(SAVED.text),
            SAVED.subagents.map((agent) => ({ ...agent, text: damage(agent.text) })),
          );
    expect(renderWorkflowSVG(graph) + renderWorkflowSVG(graph, "timeline"), `seed ${seed}`).not.toContain("NaN");
    expect(renderWorkflowMermaid(graph), `seed ${seed}`).not.toMatch(/^ *undefined|> undefined$/m);
  }
});

describe.skipIf(!existsSync(CORPUS))("other people's transcripts", () => {
  test("each draws", () => {
    for (const name of readdirSync(CORPUS, { recursive: true }).filter((file) => file.endsWith(".jsonl"))) {
      expect(
        renderWorkflowSVG(buildWorkflowGraph({ transcript: readTranscript(join(CORPUS, name)) }), "timeline"),
        name,
      ).toContain('data-lane="main"');
    }
  });

  test.each([
    ["claude-code-viewer/real-v1.0.108-inline-sidechains.jsonl", 2],
    ["tail-claude/team-parent.jsonl", 3],
  ])("%s has %i inferred spawns", (name, count) => {
    const { edges } = buildWorkflowGraph({ transcript: readTranscript(join(CORPUS, name)) });
    expect(edges.filter(({ kind }) => kind === "spawn").map(({ inferred }) => inferred)).toEqual(
      Array(count).fill(true),
    );
  });
});
