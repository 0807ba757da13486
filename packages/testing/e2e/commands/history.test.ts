import { cell, createProject, pipeline, shell } from "@lanebook/testing";
import { expect, test } from "vitest";

const GOOD = pipeline({ description: "Says hello" }, shell("hi", "echo hello"));
const BAD = shell("oops retyr=1", "true");

test("check reports each file's problems, and exits 2 only for an error", async () => {
  const warned = pipeline({ inputs: { x: { default: "1" } } }, shell("a", "echo 1"), shell("b", "echo '${a.output}'"));
  const project = createProject({ "good.md": GOOD, "bad.md": BAD, "warned.md": warned });
  const fine = await project.lanebook("check", "good.md", "warned.md");
  expect([fine.status, fine.stdout]).toEqual([0, expect.stringMatching(/^warned\.md:\d+:\d+: warning: /)]);
  const all = await project.lanebook("check");
  expect([all.status, all.stdout]).toEqual([2, expect.stringMatching(/^bad\.md:1:16: error: [^]*in 3 files/)]);
  const { status, json } = await project.lanebook("check", "missing.md", "bad.md", "--json");
  expect(status).toBe(2);
  expect(json.problems).toMatchObject([{ code: "missing-pipeline" }, { file: project.path("bad.md"), line: 1 }]);
});

test("list shows pipelines with their last run, and no other markdown", async () => {
  const manual = `# Manual\n\n\`\`\`\`\n${shell("shown", "true")}\`\`\`\`\n`;
  const project = createProject({ ".claude/pipelines/greet.md": GOOD, "docs/bad.md": BAD, "README.md": manual });
  await project.lanebook("run", "greet");
  expect((await project.lanebook("list")).stdout).toMatch(
    /greet +1 +✓ succeeded .*Says hello\ndocs\/bad\.md +1 error\n$/,
  );
  expect((await project.lanebook("list", "--json")).json).toMatchObject([
    { name: "greet", description: "Says hello", lastRun: { status: "succeeded" } },
    { name: "bad", errors: 1 },
  ]);
  expect((await project.lanebook("check")).stdout).toContain("1 error in 2 files");
});

test("runs lists and filters history, and prune removes all but what is still needed", async () => {
  const project = createProject({ "good.md": GOOD, "asks.md": cell("approval", "ok", "Go?"), "../other/p.md": GOOD });
  const ids = [];
  for (const file of ["good.md", "asks.md", "good.md", "../other/p.md"]) {
    ids.unshift((await project.report("run", file)).report.run);
  }
  const [other, newer, parked, older] = ids;
  const listed = async (...args) => (await project.lanebook("runs", ...args, "--json")).json.map(({ run }) => run);
  expect(await listed()).toEqual([newer, parked, older]);
  expect(await listed("good.md")).toEqual([newer, older]);
  expect(await listed("--status", "waiting")).toEqual([parked]);
  expect(await listed("--all", "--limit", "2")).toEqual([other, newer]);
  expect((await project.lanebook("runs")).stdout).toMatch(new RegExp(`${parked} +\\? waiting +asks`));

  expect((await project.lanebook("prune")).stdout).toBe("Removed 0 runs older than 30 days.\n");
  expect((await project.lanebook("prune", "--keep", "0", "--dry-run")).stdout).toContain("Would remove 2 runs");
  expect((await project.lanebook("prune", "--keep", "1", "--json")).json.removed).toEqual([older]);
  expect((await project.lanebook("prune", "--older-than", "0m", "--all", "--json")).json).toMatchObject({
    removed: [other, newer],
    spared: [{ run: parked, why: "parked" }],
  });
  expect((await project.lanebook("show", older)).status).toBe(2);
});

test("show gives each cell's fate and the next command, and as JSON what the run printed", async () => {
  const project = createProject();
  const { report } = await project.run(pipeline(shell("a", "seq 20000"), shell("b", "exit 3"), shell("c", "true")));
  const { status, stdout } = await project.lanebook("show", "last");
  expect(status).toBe(0);
  expect(stdout).toMatch(/\nb +✗ failed .*exited with 3\nc +⊘ blocked [^]*lanebook resume/);
  expect((await project.report("show", report.run)).report).toEqual(report);
  expect(project.read(report.cells[0].outputFile!)).toMatch(/\n20000\n$/);
});

test("logs writes the last attempt, an earlier one, one item or all of them", async () => {
  const project = createProject();
  await project.run(
    pipeline(
      shell(
        "flaky retry=1 retry-delay=0",
        "if [ -e tried ]; then echo a; echo b; else touch tried; echo no >&2; false; fi",
      ),
      cell("each", "all over=flaky.lines", shell("say", 'printf "item $item"')),
    ),
  );
  const logs = async (...args) => (await project.lanebook("logs", "last", ...args)).stdout;
  expect(await logs("flaky")).toBe("a\nb\n");
  expect(await logs("flaky", "--attempt", "1")).toBe("no\n");
  expect(await logs("all[b]/say")).toBe("item b");
  expect(await logs("say")).toBe("==> all[a]/say <==\nitem a\n==> all[b]/say <==\nitem b");
  expect(JSON.parse(await logs("all", "--json"))).toMatchObject([{ log: "item a" }, { key: "all[b]/say", attempt: 1 }]);
  expect(await project.lanebook("logs", "last", "flakey")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"flaky"'),
  });
});

test("logs --follow waits for a cell, and ends when it does", async () => {
  const project = createProject();
  const [before, during, after] = ["before", "during", "after"].map((name) => project.gate(name));
  const source = pipeline(
    shell("a", before.script),
    shell("b", `echo one\n${during.script}\necho two`),
    shell("c", after.script),
  );
  const run = project.run(source);
  await before.reached();
  const follower = project.start(["logs", "last", "b", "--follow"]);
  before.release();
  await follower.waitFor("one\n");
  during.release();
  expect(await follower.done).toMatchObject({ status: 0, stdout: "one\ntwo\n" });
  after.release();
  await run;
});

test("a damaged history is a refusal, not a crash", async () => {
  const project = createProject({ "../store/lanebook.db": "not a database, and long enough for SQLite to notice" });
  const { status, json } = await project.lanebook("runs", "--json");
  expect([status, json.problems[0].code]).toEqual([2, "damaged"]);
});
