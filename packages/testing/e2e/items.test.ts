import { cell, createProject, pipeline, shell } from "@lanebook/testing";
import { expect, test } from "vitest";

const linesOf = (project, path) => project.read(path).trimEnd().split("\n");
const over = (list, options, ...cells) =>
  pipeline(shell("list", list), cell("each", `all over=list.output ${options}`, ...cells));
const numbers = (count) => `echo "[$(seq -s, ${count} | sed 's/,$//')]"`;

test("with 2 of 100 items failed, a resume runs exactly those 2", async () => {
  const work = shell("work", 'echo "$item" >> starts; case $item in 7 | 93) test -e mended ;; esac');
  const project = createProject();
  expect((await project.run(over(numbers(100), "", work))).status).toBe(1);
  expect(linesOf(project, "starts")).toHaveLength(100);
  project.write("mended", "");
  const { status, cells } = await project.report("resume", "last");
  expect([status, linesOf(project, "starts").slice(100).sort()]).toEqual([0, ["7", "93"]]);
  expect(JSON.parse(cells.all.output).map(({ item }) => item)).toEqual(Array.from({ length: 100 }, (_, n) => n + 1));
});

test("kill -9 in mid fan-out repeats only the items that were at work", async () => {
  const project = createProject();
  const gate = project.gate("late");
  const work = shell("work", `echo "$item" >> starts\nif [ "$item" -gt 10 ]; then\n${gate.script}\nfi`);
  project.write("pipeline.md", over(numbers(20), "concurrency=2", work));
  const run = project.start(["run", "pipeline.md"]);
  await gate.reached(2);
  await run.kill("SIGKILL");
  project.write("starts", "");
  gate.release();
  expect((await project.report("resume", "last")).status).toBe(0);
  expect(new Set(linesOf(project, "starts").map(Number))).toEqual(
    new Set(Array.from({ length: 10 }, (_, n) => n + 11)),
  );
});

test("items of any spelling get worktrees, and merge", async () => {
  const items = ["a b", `it's "so"`, "../x/y", "-f", "日本語", "a..b.lock", "@{", "$(touch ran)", "a b"];
  const project = createProject({ "items.json": JSON.stringify(items) }, { git: true });
  const source = over("cat items.json", "worktree merge", shell("work", 'printf %s "$item" > "out-$index"'));
  expect((await project.run(source)).status).toBe(0);
  expect(items.map((_, index) => project.read(`out-${index}`))).toEqual(items);
  expect(project.git("ls-files", ":!out-*")).toBe("items.json");
});

test("an empty list succeeds with []", async () => {
  const { status, cells } = await createProject().run(over("echo []", "", shell("work", "false")));
  expect([status, cells.all.output]).toEqual([0, "[]"]);
});

test.each([
  ["echo '{}'", /list/],
  [numbers(10_001), /the limit is 10000/],
])("what is no list, or too long a one, fails before any item starts: %s", async (list, reason) => {
  const project = createProject();
  const { status, cells } = await project.run(over(list, "", shell("work", "touch ran")));
  expect([status, cells.all.reason, project.exists("ran")]).toEqual([1, expect.stringMatching(reason), false]);
});
