import { BIN, cell, createProject, pipeline, shell, until } from "@lanebook/testing";
import { expect, test } from "vitest";

const GATED = pipeline(
  shell("test", "echo test >> ran; cat results"),
  cell("approval", "ok", "Ship with ${test.output}?"),
  shell("ship", 'echo ship >> ran; echo "${ok.note:-}"'),
);
const CHOICE = pipeline(cell("approval", "how choices=canary,full", "How?"), shell("ship", 'echo "${how.output}"'));

test("with nobody to ask a run parks, and the command that it prints carries it on", async () => {
  const project = createProject({ "p.md": GATED, results: "3 passed" });
  const parked = await project.lanebook("run", "p.md");
  expect(parked.status).toBe(3);
  expect(parked.stdout).toContain("Ship with 3 passed?");
  const words = /lanebook (approve .*)/.exec(parked.stdout)![1].split(" ");
  const { status, cells, report } = await project.report(...words, "--note", "looks fine");
  expect([status, report.run]).toEqual([0, words[1]]);
  expect(cells.ok.answer).toMatchObject({ decision: "approve", by: expect.any(String), at: expect.any(Number) });
  expect(cells.ship.output).toBe("looks fine");
  expect(project.read("ran")).toBe("test\nship\n");
  expect((await project.lanebook(...words)).status).toBe(2);
});

test("a yes on a piped stdin is no answer", async () => {
  const project = createProject({ "p.md": CHOICE });
  const run = project.start(["run", "p.md"]);
  run.child.stdin.end("1\ny\n");
  expect((await run.done).status).toBe(3);
});

test("a rejection is not passed by a resume, which asks again about the new results", async () => {
  const project = createProject({ results: "old" });
  await project.run(GATED);
  const rejected = await project.report("reject", "last", "ok", "--note", "no");
  expect([rejected.status, rejected.statuses.ok, rejected.statuses.ship]).toEqual([1, "failed", "blocked"]);
  expect((await project.report("resume", "last")).status).toBe(3);

  project.write("pipeline.md", GATED.replace("cat results", "echo new"));
  const again = await project.lanebook("resume", "last");
  expect(again.status).toBe(3);
  expect(again.stdout).toContain("Ship with new?");
  expect(project.read("ran")).not.toContain("ship");
});

test("an answer lets through the text that was asked about, not a later edit", async () => {
  const project = createProject({ results: "old" });
  await project.run(GATED);
  project.write("pipeline.md", GATED.replace("echo ship", "echo edited"));
  expect((await project.lanebook("approve", "last", "ok")).stdout).toContain("the document has changed");
  expect(project.read("ran")).toBe("test\nship\n");
});

test("an approval holds back cells that need nothing, and --only asks it first", async () => {
  const project = createProject();
  const source = pipeline(cell("approval", "ok", "Go?"), shell("ship needs=none", "touch shipped"));
  expect((await project.run(source)).status).toBe(3);
  expect((await project.run(source, "--only", "ship")).status).toBe(3);
  expect(project.exists("shipped")).toBe(false);
});

test("a choice must be given, and be one of those offered", async () => {
  const project = createProject();
  await project.run(CHOICE);
  for (const flags of [[], ["--choice", "half"]]) {
    const { status, stderr } = await project.lanebook("approve", "last", "how", ...flags);
    expect([status, stderr]).toEqual([2, expect.stringContaining("canary, full")]);
  }
  expect((await project.report("approve", "last", "how", "--choice", "full")).cells.ship.output).toBe("full");
});

test("--approve answers in advance, on a run or a resume, and says so", async () => {
  const project = createProject();
  const { cells } = await project.run(CHOICE, "--approve", "how=canary");
  expect(cells).toMatchObject({ how: { answer: { inAdvance: true } }, ship: { output: "canary" } });
  await project.run(CHOICE);
  expect((await project.report("resume", "last", "--approve", "how=full")).cells.ship.output).toBe("full");
});

test("a live run picks up an answer from another process", async () => {
  const project = createProject();
  const gate = project.gate("slow");
  const lane = cell("group", "lane", cell("approval", "ok", "Go?"), shell("ship", "touch shipped"));
  project.write("p.md", cell("parallel", "both", shell("slow", gate.script), lane));
  const run = project.start(["run", "p.md"]);
  await run.waitFor("ok: waiting");
  expect(await project.lanebook("approve", "last", "ok")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Approved ok"),
  });
  await until(() => project.exists("shipped"));
  gate.release();
  expect((await run.done).status).toBe(0);
});

test("an id that waits in several items lists their keys, and a key answers one", async () => {
  const project = createProject();
  const items = cell("each", "hosts over=list.lines", cell("approval", "ok", "Restart $item?"));
  await project.run(pipeline(shell("list", "echo a; echo b"), items));
  const { status, stderr } = await project.lanebook("approve", "last", "ok");
  expect([status, stderr]).toEqual([2, expect.stringMatching(/hosts\[a\]\/ok\n +hosts\[b\]\/ok/)]);
  const one = await project.report("approve", "last", "hosts[b]/ok");
  expect([one.status, one.statuses["hosts[a]/ok"], one.statuses["hosts[b]/ok"]]).toEqual([3, "waiting", "succeeded"]);
  expect((await project.report("approve", "last", "ok")).status).toBe(0);
});

test("reject --revise needs a note, and repeats the draft", async () => {
  const project = createProject();
  const draft = shell("draft", "echo x >> drafts; grep -c x drafts");
  await project.run(pipeline(draft, cell("approval", "ok critiques=draft", "Draft ${draft.output}?")));
  expect((await project.lanebook("reject", "last", "ok", "--revise")).status).toBe(2);
  const revised = await project.lanebook("reject", "last", "ok", "--revise", "--note", "shorter");
  expect([revised.status, revised.stdout]).toEqual([3, expect.stringContaining("Draft 2?")]);
  expect((await project.report("approve", "last", "ok")).status).toBe(0);
});

test("a cell cannot answer an approval", async () => {
  const project = createProject();
  const { report } = await project.run(CHOICE);
  const attempt = (id: string, words: string) => shell(`${id} allow-failure`, `node '${BIN}' ${words}`);
  const { cells } = await project.run(
    pipeline(
      attempt("a", `approve ${report.run} how --choice full 2>&1`),
      attempt("b", `reject ${report.run} how 2>&1`),
      attempt("c", `resume ${report.run} --approve how=full 2>&1`),
    ),
  );
  for (const refused of Object.values(cells)) {
    expect(refused).toMatchObject({ exitCode: 2, output: expect.stringContaining("inside a cell") });
  }
});

test("an approval in a sub-pipeline answers to its own id", async () => {
  const project = createProject({ "sub.md": cell("approval", "gate", "Go?") });
  await project.run(cell("pipeline", "deploy src=./sub.md"));
  expect((await project.report("approve", "last", "gate")).statuses["deploy/gate"]).toBe("succeeded");
  expect((await project.lanebook("run", "pipeline.md", "--approve", "gate")).stderr).toContain("mean deploy/gate?");
});
