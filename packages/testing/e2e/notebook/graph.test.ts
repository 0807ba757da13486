import { readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { aiProject, bash, cell, createProject, pipeline, shell, subagent } from "@lanebook/testing";
import { openNotebook } from "@lanebook/testing/browser";
import { expect, test } from "vitest";
import { fileBecomes, keys } from "./writing.ts";

const SESSION = join(
  import.meta.dirname,
  "../../../lanes/src/agents/fixtures/00000000-0000-4000-8000-000000000001.jsonl",
);

async function openGraph(project) {
  const notebook = await openNotebook(project, "p.md", { reducedMotion: "reduce" });
  const { page } = notebook;
  await notebook.button("Graph").click();
  const graph = page.locator("[data-graph]");
  await graph.locator(".react-flow").waitFor();
  const node = (id) => graph.locator(`[data-node-id=${JSON.stringify(id)}]`);
  return {
    ...notebook,
    graph,
    node,
    kind: (label) => graph.locator(".builder-palette").getByRole("button", { name: label }),
    async connect(from, to) {
      await node(from).hover();
      await node(from).locator(".source").hover();
      await page.mouse.down();
      const { x, y, width, height } = await node(to).boundingBox();
      await page.mouse.move(x + width / 2, y + height / 2, { steps: 3 });
      await page.mouse.up();
    },
    /** Near its arrow, where no other edge runs. */
    async clickEdge(from, to) {
      const tip = graph.getByLabel(`Edge from ${from} to ${to}`, { exact: true }).locator(".flow-tip");
      const { x, y } = await tip.boundingBox();
      await page.mouse.click(x + 3, y - 2);
    },
  };
}

const openings = (project) =>
  project
    .read("p.md")
    .match(/^:+\w.*$/gm)
    .join(" ")
    .replaceAll(":::shell", "");
const opens = (project, text) => expect.poll(() => openings(project), { timeout: 10_000, interval: 10 }).toBe(text);

test("a branching pipeline built in the graph alone runs, and its markdown is clean", async () => {
  const project = createProject({ "p.md": "# Built\n" });
  const { page, graph, node, kind, connect, clickEdge, button, reaches, screenshot } = await openGraph(project);
  async function drop(target, id, code, targetPosition) {
    await kind("Shell").dragTo(target, { targetPosition });
    await page.locator(`[data-cell-id=${id}] .cm-content:focus`).waitFor();
    await page.keyboard.type(code);
  }
  await screenshot("graph-empty");
  await drop(graph.locator(".react-flow__pane"), "shell", "echo start", { x: 20, y: 400 });
  await drop(node("shell"), "shell-2", "echo left");
  await drop(node("shell"), "shell-3", "echo right");
  await drop(node("shell-2"), "shell-4", "echo joined");
  await connect("shell-3", "shell-4");
  await drop(node("shell-4"), "shell-5", "echo undo");
  await clickEdge("shell-4", "shell-5");
  await screenshot("graph-edge-menu");
  await page.getByRole("menuitem", { name: "On failure" }).click();

  const built = pipeline(
    "# Built\n",
    shell("shell", "echo start"),
    shell("shell-2", "echo left"),
    shell("shell-3 needs=shell", "echo right"),
    shell("shell-4 needs=shell-2,shell-3", "echo joined"),
    shell("shell-5 on=failure", "echo undo"),
  );
  await fileBecomes(project, "p.md", built);

  await connect("shell-4", "shell");
  await page.getByText(/These cells wait for each other: shell → shell-4 →/).waitFor();
  await button("Run all").click();
  await reaches("shell-4", "succeeded");
  await node("shell-5").and(page.locator("[data-node-status=skipped]")).waitFor();
  await screenshot("graph-built");
  expect(await graph.locator("[data-lane]").count()).toBe(3);
  expect(project.read("p.md")).toBe(built);
});

test("the keyboard does the same, each edit is one undo, and dragged positions stay out of the file", async () => {
  const source = pipeline(...["a", "b", "c", "d"].map((id) => shell(id, "true")));
  const project = createProject({ "p.md": source });
  const { page, graph, node, cell: at, button } = await openGraph(project);
  async function choose(key, search) {
    await page.keyboard.press(key);
    await page.locator(".picker input:focus").waitFor();
    await keys(page, `${search}{Enter}`);
  }
  await node("a").click();
  await at("a").and(page.locator(".selected")).waitFor();
  await choose("l", "d");
  await opens(project, "{#a} {#b} {#c} {#d needs=c,a}");
  await choose("e", "Remove from a");
  await fileBecomes(project, "p.md", source);

  await keys(page, "k{Shift+K}");
  await graph.locator(".chosen [data-node-id=b]").waitFor();
  await page.keyboard.press("p");
  await opens(project, "{#a} ::::parallel{#parallel} {#b} {#c} {#d}");
  await page.keyboard.press("Control+z");
  await fileBecomes(project, "p.md", source);

  await node("d").dblclick();
  await page.getByRole("dialog").waitFor();
  await page.keyboard.press("Escape");
  await expect.poll(() => graph.locator("[data-lane]").count()).toBe(1);
  const left = () => node("d").evaluate(({ parentElement }) => new DOMMatrix(parentElement.style.transform).e);
  const home = await left();
  await node("d").hover();
  const { x, y } = await node("d").boundingBox();
  await page.mouse.down();
  await page.mouse.move(x + 20, y + 120, { steps: 4 });
  await page.mouse.up();
  await expect.poll(left).toBeLessThan(home - 30);
  const moved = await left();
  await page.reload();
  await expect.poll(left, { timeout: 10_000 }).toBe(moved);
  await button("Auto-layout").click();
  await expect.poll(left).toBe(home);
  await page.keyboard.press("Control+z");
  await expect.poll(left).toBe(moved);
  expect(project.read("p.md")).toBe(source);
});

test("nothing moves when ELK answers or a title is typed, and a run adds its items and rounds", async () => {
  const project = createProject({ "called.md": pipeline(shell("inner", "echo from inside")) });
  const gate = project.gate("item");
  project.write(
    "p.md",
    pipeline(
      shell("flaky retry=1 retry-delay=0", "test -e tried || { touch tried; exit 1; }"),
      cell("each", `files over="['a.js', 'b.js']"`, shell("convert", `echo "converted $item"\n${gate.script}`)),
      cell("loop", "again max=2", shell("try", "true")),
      cell("pipeline", "call src=./called.md"),
    ),
  );
  const { page, graph, node, button, reaches, shows, screenshot } = await openGraph(project);
  const places = () => graph.locator(".react-flow__node").evaluateAll((all) => all.map(({ style }) => style.transform));
  await node("call").waitFor();
  const first = await places();
  await graph.locator("[data-layered]").waitFor();
  await node("flaky").click();
  await keys(page, "tFetch <b>it</b>{Escape}");
  await node("flaky").getByText("Fetch <b>it</b>").waitFor();
  expect(await places()).toEqual(first);

  await button("Expand the sub-pipeline").click();
  await node("call/inner").waitFor();
  await button("Run all").click();
  await node("files[b.js]/convert").and(page.locator("[data-node-status=running]")).waitFor();
  await screenshot("graph-running");
  gate.release();
  await reaches("call", "succeeded");
  await node("again#2/try").waitFor();

  await button("Timeline").click();
  await graph.locator(".timeline").waitFor();
  await node("call/inner").press("Enter");
  await graph.getByText("from inside").waitFor();
  expect(await node("flaky").evaluateAll((bars) => bars.map(({ title }) => title.split(" · ")[2]))).toEqual([
    "failed",
    "succeeded",
  ]);
  await node("files[b.js]/convert").click();
  await shows("convert", "converted b.js");
  await screenshot("graph-timeline");

  await button("Export").click();
  const saving = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "SVG" }).click();
  expect(readFileSync(await (await saving).path(), "utf8")).toContain('data-node-id="files[b.js]/convert"');
});

test("a large graph draws what is in view, follows the selection, and holds still over a half-typed cell", async () => {
  const project = createProject({ "p.md": pipeline(...Array.from({ length: 320 }, (_, n) => shell(`s${n}`, "true"))) });
  const { page, graph, node, kind, button } = await openGraph(project);
  await kind("Git").dragTo(graph.getByLabel("Edge from s1 to s2").locator(".flow-reach"), { force: true });
  await expect.poll(() => openings(project)).toContain("{#s1} ::git{#git action=commit} {#s2}");
  expect(await graph.locator("[data-node-id]").count()).toBeLessThan(30);

  await node("s3").click();
  await keys(page, "j".repeat(25));
  await graph.locator(".chosen [data-node-id=s28]").click();
  await node("s0").waitFor({ state: "detached" });

  await button("Source").click();
  await page.locator(".cm-content:focus").waitFor();
  await page.keyboard.insertText(":::::group{#half}\n\n");
  await graph.getByText("is not closed yet").waitFor();
  await node("s29").click();
  expect(await node("half").count()).toBe(0);
});

test("the subagents of an AI cell become lanes as they start, the same in the panel, the run and its transcript", async () => {
  let release;
  const hold = new Promise((resolve) => (release = resolve));
  await using project = await aiProject(
    {
      "Review the change": [
        { tools: [subagent("Security", "Look for leaks"), subagent("Callers", "List the callers")] },
        "Fine.",
      ],
      "Look for leaks": [{ tools: [bash("ls")] }, "No findings."],
      "List the callers": [{ tools: [subagent("Tests", "Search the tests")] }, "One caller."],
      "Search the tests": { text: "None there.", hold, tokens: { output: 1200 } },
    },
    { "p.md": pipeline(cell("ai", "review", "Review the change"), shell("after", "true")) },
  );
  const { graph, button, reaches, screenshot } = await openGraph(project);
  await button("Run all").click();
  await graph.locator("[data-lane] [data-node-status=running]", { hasText: /^Tests/ }).waitFor();
  await screenshot("graph-subagents");
  release();
  await reaches("after", "succeeded");
  await button("Stop").waitFor({ state: "detached" });

  const drawn = async (...args) => (await project.lanebook(...args, "--format", "json")).json;
  const [transcript] = readdirSync(project.home, { recursive: true }).filter((path) =>
    /projects\/[^/]+\/[^/]+\.jsonl$/.test(path),
  );
  const [run, trace] = await Promise.all([
    drawn("graph", "--run", "last"),
    drawn("trace", join(project.home, transcript)),
  ]);
  const shapeOf = ({ lanes, nodes, edges }) => {
    const turns = new Set(nodes.filter(({ kind }) => kind === "turn").map(({ id }) => id));
    const bare = (id) => id?.replace(/^review:/, "");
    return {
      lanes: lanes.map(({ id, title, parent }) => [title, bare(id), bare(parent)]).sort(),
      edges: edges
        .filter(({ from, to }) => turns.has(from) && turns.has(to))
        .map(({ from, kind, to, inferred }) => [bare(from), kind, bare(to), inferred ?? false])
        .sort(),
    };
  };
  expect(shapeOf(run).lanes.map(([title]) => title)).toEqual(["Callers", "Security", "Tests", "main"]);
  expect(shapeOf(trace)).toEqual(shapeOf(run));
  const lanes = () => graph.locator("[data-lane]").evaluateAll((all) => all.map(({ dataset }) => dataset.lane).sort());
  expect(await lanes()).toEqual(run.lanes.map(({ id }) => id).sort());
  await button("Timeline").click();
  await expect.poll(lanes).toEqual(run.lanes.map(({ id }) => id).sort());

  // Each reply costs $0.008, and the one of Tests $0.02 more.
  const costsOf = (drawing) =>
    Object.fromEntries(drawing.lanes.map(({ title, costUsd }) => [title, costUsd && Number(costUsd.toFixed(6))]));
  expect(costsOf(run)).toEqual({ main: 0.016, Security: 0.016, Callers: 0.016, Tests: 0.028 });
  expect(costsOf(trace)).toEqual(costsOf(run));
  await graph.locator(".timeline-row", { hasText: /^↳ Tests.* · \$0\.028$/ }).waitFor();
  rmSync(dirname(join(project.home, transcript)), { recursive: true });
  expect(costsOf(await drawn("graph", "--run", "last"))).toEqual({ main: 0.076 });
  const { stdout } = await project.lanebook("graph", "--run", "last", "--view", "timeline");
  expect(stdout.match(/cost unknown/g)).toHaveLength(3);
});

test("trace --open shows a transcript from outside the project, and the timeline zooms", async () => {
  const project = createProject();
  const { page, button, kernel, screenshot } = await openNotebook(project);
  expect((await kernel.fetch(`/graph/transcript?path=${SESSION}`)).status).toBe(404);
  const [url] = await project
    .start(["trace", SESSION, "--open", "--no-browser", "--port", "0"])
    .waitFor(/^http:\S+(?=\n)/m);
  await page.goto(url);
  const bar = page.locator("[data-lane]", { hasText: "leaf" }).locator("[data-node-id]");
  await bar.click();
  await page.getByRole("region", { name: "Step" }).getByText("200 out").waitFor();
  await screenshot("trace-timeline");

  const axis = () => page.locator(".timeline-axis").textContent();
  const whole = await axis();
  await page.keyboard.press("+");
  await expect.poll(axis).not.toBe(whole);
  await button("Fit").click();
  await expect.poll(axis).toBe(whole);
  await button("Flow").click();
  await expect.poll(() => page.locator(".flow [data-lane]").count()).toBe(5);
  await page.locator("[data-layered]").waitFor();
  expect(await page.locator(".flow-line").count()).toBe(12);
  await screenshot("trace-flow");
});
