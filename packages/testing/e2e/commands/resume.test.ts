import { cell, createProject, isAlive, pipeline, shell, until } from "@lanebook/testing";
import { expect, test } from "vitest";

const counted = (id: string, code: string) => shell(id, `echo ${id} >> ran\n${code}`);
const FAILS_LAST = pipeline(
  counted("a", "export FROM_A=kept; echo first"),
  counted("b", "echo second"),
  counted("c", 'test -e fixed; echo "${a.output} ${b.output} $FROM_A"'),
);

test("a resume names what runs again, and finished cells keep their outputs and exports", async () => {
  const project = createProject();
  const { report } = await project.run(FAILS_LAST);
  project.write("fixed", "");
  expect((await project.lanebook("resume", "last", "--dry-run")).stdout).toMatch(/keep +a .*\nkeep +b .*\nrun +c /);
  const resumed = await project.report("resume", report.run.slice(0, 4), "--budget", "1", "--concurrency", "2");
  expect([resumed.status, resumed.report.run]).toEqual([0, report.run]);
  expect(resumed.stderr).toMatch(/Keeps 2 finished cells\nRuns again: c \(.*failed.*\)\nc: started/);
  expect(resumed.cells).toMatchObject({ a: { output: "first" }, c: { output: "first second kept" } });
  expect(project.read("ran")).toBe("a\nb\nc\nc\n");
});

test("an edited cell runs again, with all that follows it", async () => {
  const project = createProject();
  await project.run(FAILS_LAST);
  project.write("fixed", "");
  project.write("pipeline.md", FAILS_LAST.replace("second", "edited"));
  const { cells, stderr } = await project.report("resume", "last");
  expect(stderr).toMatch(/Runs again: b \(.+\)/);
  expect(cells.c.output).toBe("first edited kept");
  expect(project.read("ran")).toBe("a\nb\nc\nb\nc\n");
});

test("when 2 of 102 items fail, only those run again", async () => {
  const project = createProject();
  const work = shell("work", 'echo "$item" >> ran; test -e fixed || test $((item % 50)) != 0');
  const each = cell("each", "all over=list.lines", work);
  expect((await project.run(pipeline(shell("list", "seq 102"), each))).status).toBe(1);
  project.write("fixed", "");
  project.write("ran", "");
  expect((await project.report("resume", "last")).status).toBe(0);
  expect(project.read("ran").trim().split("\n").sort()).toEqual(["100", "50"]);
});

test("after kill -9 no process is left, the run reads interrupted, and a resume repeats nothing finished", async () => {
  const project = createProject();
  const gate = project.gate("b");
  project.write(
    "p.md",
    pipeline(counted("a", "echo kept"), counted("b", gate.script), counted("c", 'echo "${a.output}"')),
  );
  const run = project.start(["run", "p.md"]);
  await gate.reached();
  expect((await project.lanebook("resume", "last")).status).toBe(2);
  await run.kill("SIGKILL");
  await until(() => !isAlive(gate.pids[0]));

  const shown = await project.report("show", "last");
  expect([shown.report.status, shown.statuses.a, shown.statuses.b]).toEqual([
    "interrupted",
    "succeeded",
    "interrupted",
  ]);
  gate.release();
  const resumed = await project.report("resume", "last");
  expect([resumed.status, resumed.cells.c.output]).toEqual([0, "kept"]);
  expect(project.read("ran")).toBe("a\nb\nb\nc\n");
});

test.for([
  ["resume", "last"],
  ["run", "pipeline.md", "--stale"],
])("%s keeps the rounds of a loop whose max was raised", async (command) => {
  const loop = (max) =>
    cell("loop", `count until="n.output == 3" max=${max}`, shell("n", "echo $iteration | tee -a rounds"));
  const project = createProject({ "sub.md": loop(2) });
  expect((await project.run(cell("pipeline", "sub src=./sub.md"))).status).toBe(1);
  project.write("sub.md", loop(4));
  expect((await project.report(...command)).status).toBe(0);
  expect(project.read("rounds")).toBe("1\n2\n3\n");
});

test("--input and --var repeat only what depends on them, and approvals are asked again", async () => {
  const source = (inputs) =>
    pipeline(
      { inputs, variables: { TAG: "v1" } },
      counted("build", "true"),
      cell("approval", "ok", "Ship?"),
      counted("ship", `echo "${inputs.map((name) => `$${name}`).join(" ")} $TAG"; test "$TAG" = v2`),
    );
  const project = createProject();
  expect((await project.run(source(["region"]), "--input", "region=ue", "--approve", "ok")).status).toBe(1);
  project.write("pipeline.md", source(["region", "zone"]));
  expect((await project.lanebook("resume", "last")).stderr).toContain("Give `--input zone=…`");
  expect((await project.lanebook("resume", "last", "--input", "zon=a")).stderr).toContain("Did you mean `zone`");
  const corrected = await project.report("resume", "last", "--input", "region=eu", "--input", "zone=a");
  expect([corrected.status, corrected.stderr]).toEqual([
    3,
    expect.stringContaining("name region keep their results: build"),
  ]);
  expect((await project.report("approve", "last", "ok")).status).toBe(1);
  expect((await project.report("resume", "last", "--var", "TAG=v2")).status).toBe(3);
  expect((await project.report("approve", "last", "ok")).cells.ship.output).toBe("eu a v2");
  expect(project.read("ran")).toBe("build\nship\nship\nship\n");
});

test("a sub-pipeline that is chosen as the run goes is checked before any of its cells starts", async () => {
  const project = createProject({
    "outer.md": pipeline(counted("first", "true"), cell("pipeline", "inner src=./inner.md")),
    "inner.md": pipeline({ requires: ["./tool"] }, counted("last", "true")),
  });
  const { cells } = await project.run(
    pipeline(shell("pick", "echo ./outer.md"), cell("pipeline", 'sub src="${pick.output}"')),
  );
  expect(cells.sub).toMatchObject({ status: "failed", reason: expect.stringMatching(/inner\.md:.*tool is required/) });
  expect(project.exists("ran")).toBe(false);
  project.write("inner.md", counted("last", "true"));
  expect((await project.report("resume", "last")).status).toBe(0);
});

test("on a terminal, a resume asks for an input that the document has gained", async () => {
  const project = createProject();
  await project.run(pipeline({ inputs: ["a"] }, shell("use", "false")), "--input", "a=1");
  project.write("pipeline.md", pipeline({ inputs: ["a", "b"] }, shell("use", 'echo "$a $b" > got')));
  const terminal = project.terminal(["resume", "last"]);
  await terminal.waitFor(/b › ?$/);
  terminal.type("2\r");
  expect([(await terminal.done).status, project.read("got")]).toEqual([0, "1 2\n"]);
});
