import { parsePipeline } from "@lanebook/document";
import { expect, test } from "vitest";
import { dice, randomOutline } from "../../../engine/src/testing/random-pipelines.ts";
import { outline, run } from "../../../engine/src/testing/rig.ts";
import {
  buildWorkflowGraph,
  layoutFlow,
  layoutTimeline,
  renderWorkflowMermaid,
  renderWorkflowSVG,
  ticksBetween,
} from "../index.ts";

const graphOf = (text) => buildWorkflowGraph({ pipeline: parsePipeline(outline(text)) });
const lanesOf = ({ lanes, nodes }) =>
  lanes.map(({ id }) =>
    nodes
      .filter(({ lane }) => lane === id)
      .map((node) => node.id)
      .join(" "),
  );
const edgesOf = ({ edges }) => edges.map(({ from, kind, to }) => `${from} ${kind} ${to}`);

test("a parallel fans out into lanes and in again", () => {
  const graph = graphOf(`
    parallel checks
      shell lint
      shell test
    shell ship | echo \${test.output}`);
  expect(lanesOf(graph)).toEqual(["checks lint ship", "test"]);
  expect(edgesOf(graph)).toEqual([
    "checks spawn lint",
    "checks spawn test",
    "lint fan-in ship",
    "test fan-in ship",
    "test data ship",
  ]);
});

test("a fan-out from needs alone gets lanes too, and a handler is a side branch", () => {
  const graph = graphOf(`
    shell a
    shell b
    shell c needs=a
    shell d needs=b,c
    shell undo on=failure
    shell e`);
  expect(lanesOf(graph)).toEqual(["a b d e", "c", "undo"]);
  expect(graph.edges.find(({ to }) => to === "undo")).toMatchObject({ from: "d", kind: "spawn", on: "failure" });
});

test("loops and critics are marked, and a sub-pipeline can be drawn in full", () => {
  const pipeline = parsePipeline(
    outline("ai draft\nai review critiques=draft\nloop again\n  shell try\npipeline call src=x"),
  );
  const graph = buildWorkflowGraph({ pipeline, expanded: new Map([["call", parsePipeline(outline("shell inner"))]]) });
  expect(graph.repeats).toEqual([
    { from: "review", to: "draft" },
    { from: "try", to: "again" },
  ]);
  expect(graph.nodes.at(-1)).toMatchObject({ id: "call/inner", cell: "call", container: "call" });
});

test("items are lanes, and many are folded into one but for those that failed", () => {
  const fanOut = (count) => {
    const rig = run(`each all over="[${Array.from({ length: count }, (_, n) => n)}]"\n  shell work\nshell after`);
    return buildWorkflowGraph({ run: rig.finishAll(({ key }) => (key === "all[1]/work" ? false : "")).state });
  };
  expect(lanesOf(fanOut(2))).toEqual(["all after", "all[0] all[0]/work", "all[1] all[1]/work"]);
  expect(lanesOf(fanOut(50))).toEqual(["all after", "all[*]", "all[1] all[1]/work"]);
  expect(fanOut(50).nodes.find(({ kind }) => kind === "items").detail).toBe("49 succeeded");
});

test("a timeline shows each attempt, and the critical path", () => {
  const rig = run("shell a\nshell slow retry=1\nshell quick needs=a\nshell end needs=slow,quick");
  const graph = buildWorkflowGraph({ run: rig.finish("a").finish("quick").finish("slow", false).finishAll().state });
  expect(graph.nodes.filter(({ critical }) => critical).map(({ id }) => id)).toEqual(["a", "slow", "end"]);
  expect(layoutTimeline(graph).tracks[0].bars.map(({ span }) => span.status)).toEqual([
    "succeeded",
    "failed",
    "succeeded",
    "succeeded",
  ]);
});

test("an approval that parked waits until its answer, and the night takes little of the timeline", () => {
  const { state } = run("shell build\napproval ok\nshell ship").finish("build").answer("ok").finishAll();
  const night = 8 * 3600_000;
  const timed = (key, startedAt, endedAt) =>
    Object.assign(state.instances.get(key).attempts[0], { startedAt, endedAt });
  timed("build", 1000, 5000);
  timed("ok", 5000, 5010);
  timed("ship", 5000 + night, 9000 + night);
  const [question] = state.instances.get("ok").questions;
  Object.assign(question, { askedAt: 5000, answer: { ...question.answer, at: 5000 + night } });

  const graph = buildWorkflowGraph({ run: state });
  const { tracks, durationMs, pauses } = layoutTimeline(graph);
  expect(graph.nodes[1].detail).toBe("8h 00m");
  expect(tracks[0].bars.map(({ start, end }) => [start, end])).toEqual([
    [0, 4000],
    [4000, 5000],
    [5000, 9000],
  ]);
  expect(ticksBetween(0, durationMs, 3, pauses)).toEqual([
    { at: 0, label: "0" },
    { at: 6000, label: "5.0s" },
  ]);
  expect(renderWorkflowSVG(graph, "timeline")).toContain("8h 00m with no work");
});

test.each([
  [[{ topic: "Prices", pages: 3, tags: [] }], ["Prices · 3"]],
  [
    ["src/ui/a.ts", "src/ui/deep/b.ts"],
    ["…/a.ts", "…/deep/b.ts"],
  ],
  [
    ["src/ui/", "src/ui/a.ts"],
    ["…/ui/", "…/ui/a.ts"],
  ],
  [
    ["src/a.ts", "srv/a.ts", 7],
    ["src/a.ts", "srv/a.ts", "7"],
  ],
])("the items %j are named by what sets them apart", (items, names) => {
  const rig = run("shell list\neach all over=list.output\n  shell work");
  const { state } = rig.finish("list", JSON.stringify(items)).finishAll();
  expect(buildWorkflowGraph({ run: state }).lanes.map(({ title }) => title)).toEqual(["main", ...names]);
});

test("Mermaid draws no reference beside an edge that says as much", () => {
  const drawn = renderWorkflowMermaid(graphOf("shell a\nshell b | echo ${a.output}\nshell c | echo ${a.output}"));
  expect(drawn.match(/n\d \S+ n\d/g).sort()).toEqual(["n0 --> n1", "n0 -.-> n2", "n1 --> n2"]);
});

test("results are drawn over a document that has changed since", () => {
  const text = `each all over="[7, 8]"\n  shell work\nshell after`;
  const { state } = run(text).finishAll();
  const resultOf = (id) =>
    state.instances.has(id) ? { run: state, instance: state.instances.get(id), unrolled: true } : undefined;
  const graph = buildWorkflowGraph({ pipeline: parsePipeline(outline(`${text}\nshell typed`)), resultOf });
  expect(lanesOf(graph)).toEqual(["all after typed", "all[7] all[7]/work", "all[8] all[8]/work"]);
  expect(graph.nodes.slice(-2).map(({ status }) => status)).toEqual(["succeeded", undefined]);
});

test("subagents hang under their cell in a lane each, and a lane names its worker", () => {
  const { state } = run("ai review\nshell beside needs=none\nshell after needs=review").finishAll();
  const started = (id, agent) => ({ type: "subagent-started", id, agent, description: id, at: 1 });
  const [attempt] = state.instances.get("review").attempts;
  Object.assign(attempt, { worker: "gpu-1", activity: [started("a"), started("b"), started("deep", "a")] });
  const { nodes, lanes } = layoutFlow(buildWorkflowGraph({ run: state, compact: true }));
  const column = [...nodes].filter(([id]) => id !== "beside").sort(([, a], [, b]) => a.y - b.y);
  expect(column.map(([id]) => id)).toEqual(["review", "review:a", "review:deep", "review:b", "after"]);
  expect(column.slice(1).filter(([, box], above) => overlap(box, column[above][1]))).toEqual([]);
  expect(lanes.size).toBe(5);
  expect(lanes.get("main").title).toBe("main · gpu-1");
});

test("titles stay text in SVG and Mermaid", () => {
  const title = `<img src=x onerror="a()"> & "b" 'c' \`d\` end; %%{e}%%`;
  const graph = buildWorkflowGraph({ pipeline: parsePipeline(`::git[${title}]{#end action=push}\n`) });
  expect(renderWorkflowSVG(graph)).not.toMatch(/<img|"a\(\)"/);
  expect(renderWorkflowSVG(graph)).toContain("&#60;img");
  expect(renderWorkflowMermaid(graph)).toMatch(/^ +n0\["[^"<>`%&]+"\]:::gitCell$/m);
});

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

test("on random pipelines, edges are the scheduler's, cells that run together have their own lanes, and nothing overlaps", () => {
  for (let seed = 0; seed < 80; seed++) {
    const text = randomOutline(dice(seed));
    const pipeline = parsePipeline(outline(text));
    const drawn = buildWorkflowGraph({ pipeline });
    const declared = [...pipeline.byId.values()].flatMap(({ id, edges }) => edges.map(({ from }) => `${from}>${id}`));
    const shown = drawn.edges.filter(({ why }) => why).map(({ from, via, to }) => `${via ?? from}>${to}`);
    expect(new Set(shown), text).toEqual(new Set(declared));

    const rig = run(text, { concurrency: 100 });
    const together = [];
    for (const roll = dice(-seed); rig.state.status === "running";) {
      const open = [...rig.running.values(), ...rig.state.questions.values()];
      together.push(open.map(({ key }) => key));
      const { key, question, critic } = open[roll(open.length)];
      if (question) rig.answer(key);
      else rig.finish(key, roll(10) === 0 ? false : { verdict: critic ? ["accept", "revise"][roll(2)] : undefined });
    }
    const ran = buildWorkflowGraph({ run: rig.state });
    const laneIn = (graph, id) => graph.nodes.find((node) => node.id === id).lane;
    for (const keys of together) {
      const ids = [...new Set(keys.filter((key) => !key.includes("[")).map((key) => rig.state.instances.get(key).id))];
      expect(new Set(keys.map((key) => laneIn(ran, key))).size, text).toBe(keys.length);
      expect(new Set(ids.map((id) => laneIn(drawn, id))).size, text).toBe(ids.length);
    }

    for (const graph of [drawn, ran]) {
      const { nodes, lanes, routes } = layoutFlow(graph);
      for (const boxes of [[...nodes.values()], [...lanes.values()]]) {
        expect(
          boxes.filter((box, index) => boxes.slice(0, index).some((other) => overlap(box, other))),
          text,
        ).toEqual([]);
      }
      const segments = graph.edges.flatMap((edge) =>
        routes
          .get(edge)
          .slice(1)
          .map((to, index) => [routes.get(edge)[index], to]),
      );
      const asBox = ([[x1, y1], [x2, y2]]) => ({
        x: Math.min(x1, x2),
        y: Math.min(y1, y2),
        width: Math.abs(x2 - x1),
        height: Math.abs(y2 - y1),
      });
      expect(
        segments.filter((segment) => [...nodes.values()].some((box) => overlap(asBox(segment), box))),
        text,
      ).toEqual([]);
    }
  }
});

test("a lane of the document names each worker that ran its cells, once", () => {
  const text = "shell a\nshell b\nshell c";
  const { state } = run(text).finishAll();
  for (const [id, worker] of Object.entries({ a: "one", b: "two", c: "one" }))
    state.instances.get(id).attempts[0].worker = worker;
  const resultOf = (id) => ({ run: state, instance: state.instances.get(id) });
  expect(buildWorkflowGraph({ pipeline: parsePipeline(outline(text)), resultOf }).lanes[0].worker).toBe("one, two");
});
