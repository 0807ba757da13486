import { cell, createProject, pipeline, shell } from "@lanebook/testing";
import { expect, test } from "vitest";

const counted = (head: string, code: string) => shell(head, `echo ${head.split(" ")[0]} >> ran\n${code}`);
const CHAIN = pipeline(
  counted("a", "echo 1"),
  counted("b", 'echo "${a.output}2"'),
  counted("c", 'echo "${b.output}3"'),
);

test("a shared pipeline runs by name, with inputs and variables as typed", async () => {
  const source = pipeline({ inputs: { who: {} }, variables: { V: "1" } }, shell("hi", 'echo "$who $V"'));
  const project = createProject({ ".claude/pipelines/greet.md": source });
  const { status, report } = await project.report("run", "greet", "--input", "who=a=b 'c'", "--var", "V=007");
  expect(status).toBe(0);
  expect(report).toMatchObject({
    status: "succeeded",
    costUsd: 0,
    cells: [{ id: "hi", kind: "shell", output: "a=b 'c' 007", exitCode: 0, attempts: 1, cached: false }],
  });
});

test("a bad document gives every error with its place, code and fix, and nothing runs", async () => {
  const source = pipeline(shell("a", "touch ran"), shell("b retyr=2", "true"), shell("c needs=nope", "true"));
  const project = createProject({ "p.md": source });
  const { status, stdout, stderr } = await project.lanebook("run", "p.md");
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toMatch(/^p\.md:9:13: error: .*\n +9 \| :::shell\{#b retyr=2\}\n +\| +\^+\n +fix: .*retry/m);
  expect(stderr).toMatch(/^p\.md:17:\d+: error: .*nope/m);
  expect(project.exists("ran")).toBe(false);
  expect((await project.lanebook("run", "p.md", "--json")).json.problems).toMatchObject([
    { file: project.path("p.md"), line: 9, column: 13, severity: "error" },
    { line: 17 },
  ]);
});

test.each([
  [["nope.md"], "nope.md"],
  [["p.md", "--input", "novalue"], "NAME=VALUE"],
  [["p.md", "--input", "nope=1"], "nope"],
  [["p.md", "--budget", "lots"], "dollars"],
  [["p.md", "--concurrency", "0"], "1 or more"],
  [["p.md", "--only", "nope"], "nope"],
  [["p.md", "--only", "a", "--to", "b"], "cannot be used with"],
  [["p.md", "--approve", "nope"], "nope"],
  [["p.md", "--replay", "nope"], "nope"],
  [["p.md", "--from", "b"], "--to"],
])("run %j is refused, and names %s", async (args, named) => {
  const project = createProject({ "p.md": CHAIN });
  const { status, json } = await project.lanebook("run", ...args, "--json");
  expect(status).toBe(2);
  expect(JSON.stringify(json.problems)).toContain(named);
  expect(project.exists("ran")).toBe(false);
});

test("--to, --only, --from and --stale run their part, on earlier results", async () => {
  const project = createProject();
  await project.run(CHAIN, "--to", "b");
  expect((await project.run(CHAIN, "--only", "c")).cells.c.output).toBe("123");
  await project.run(CHAIN, "--from", "b");
  await project.run(CHAIN, "--only", "a", "--only", "b");
  await project.run(CHAIN, "--stale");
  expect((await project.run(CHAIN.replace("}2", "}X"), "--stale")).cells.c.output).toBe("1X3");
  expect(project.read("ran").replaceAll("\n", "")).toBe(["ab", "c", "bc", "ab", "c", "bc"].join(""));
});

test("a partial run counts the cells that it leaves out, and gives them no lines", async () => {
  const project = createProject({ "p.md": CHAIN });
  await project.lanebook("run", "p.md");
  const { stdout } = await project.lanebook("run", "p.md", "--only", "b");
  expect(stdout).toContain("2 left out, 1 succeeded");
  expect(stdout).not.toMatch(/^[ac]: /m);
});

test("--dry-run shows the order, and runs and stores nothing", async () => {
  const project = createProject({ "p.md": pipeline(CHAIN, shell("undo on=failure", "true")) });
  const { status, stdout } = await project.lanebook("run", "p.md", "--dry-run");
  expect(status).toBe(0);
  expect(stdout).toMatch(/run +a .*\nrun +b .*\nrun +c .*\nmaybe +undo/);
  const { json } = await project.lanebook("run", "p.md", "--dry-run", "--json");
  expect(json.cells.map(({ id }) => id)).toEqual(["a", "b", "c", "undo"]);
  expect(project.exists("ran")).toBe(false);
  expect((await project.lanebook("runs", "--json")).json).toEqual([]);
});

test("--concurrency 1 lets one cell work at a time", async () => {
  const alone = (id: string) => shell(id, "mkdir lock; sleep 0.05; rmdir lock");
  const source = cell("parallel", "all", alone("a"), alone("b"), alone("c"));
  expect((await createProject().run(source, "--concurrency", "1")).status).toBe(0);
});

test("--no-cache runs a cached cell again", async () => {
  const project = createProject();
  const source = counted("a cache watch=none", "echo hi");
  await project.run(source);
  expect((await project.run(source)).cells.a).toMatchObject({ cached: true, output: "hi" });
  expect((await project.lanebook("logs", "last", "a")).stdout).toBe("hi\n");
  expect((await project.run(source, "--no-cache")).cells.a.cached).toBe(false);
  expect(project.read("ran")).toBe("a\na\n");
});

test("--stubs stands in for cells, is marked, and feeds no real run", async () => {
  const stubs = "a: 1.10\nplan: { output: { risk: low } }\nlast: { output: no, status: failed }\n";
  const project = createProject({ "stubs.yaml": stubs });
  const source = pipeline(
    counted("a", "true"),
    cell("ai", "plan", "Plan it"),
    counted("use", 'echo "${a.output} ${plan.output.risk}"'),
    counted("last", "true"),
  );
  const { status, cells, stderr } = await project.run(source, "--stubs", "stubs.yaml");
  expect(status).toBe(1);
  expect(cells).toMatchObject({ a: { standIn: "stub" }, use: { output: "1.10 low" }, last: { status: "failed" } });
  expect(stderr).toMatch(/a: succeeded.*stubbed/);
  expect(project.read("ran")).toBe("use\n");
  expect((await project.lanebook("run", "pipeline.md", "--only", "use")).status).toBe(2);
});

test("a mistake in a stubs file has its place", async () => {
  const project = createProject({ "p.md": CHAIN, "s.yaml": "a: { outptu: 1 }\nb: { status: fine }\n" });
  const { status, stderr } = await project.lanebook("run", "p.md", "--stubs", "s.yaml");
  expect(status).toBe(2);
  expect(stderr).toMatch(/s\.yaml:1:6: error: .*outptu[^]*s\.yaml:2:14: error: .*fine/);
});

test("--replay takes the AI answers of an earlier run, and runs the rest", async () => {
  const project = createProject({ "stubs.yaml": "plan: the plan" });
  const source = pipeline(cell("ai", "plan", "Plan it"), counted("use", 'echo "${plan.output}"'));
  await project.run(source, "--stubs", "stubs.yaml");
  const { cells, report } = await project.run(source, "--replay", "last");
  expect(report.standIn).toBe("replay");
  expect(cells).toMatchObject({ plan: { standIn: "replay", costUsd: 0 }, use: { output: "the plan" } });
  expect(project.read("ran")).toBe("use\nuse\n");
});

test("--from and --to with no cell between them are refused", async () => {
  const project = createProject({ "p.md": pipeline(shell("a", "true"), shell("b", "true")) });
  const { status, stderr } = await project.lanebook("run", "p.md", "--from", "b", "--to", "a");
  expect([status, stderr]).toEqual([2, expect.stringContaining("no cell lies between")]);
});

test("check points at the first byte that is not UTF-8", async () => {
  const project = createProject();
  project.write("p.md", Buffer.from("# Menu\n\nLe caf\u00e9\n", "latin1"));
  expect((await project.lanebook("check", "p.md")).stdout).toMatch(/^p\.md:3:7: error: .*not UTF-8/);
});
