import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createProject, pipeline, REPOSITORY, shell } from "@lanebook/testing";
import { expect, test } from "vitest";

async function runWithStubs(project, template, stubs, ...flags) {
  expect((await project.lanebook("new", "--template", template)).status).toBe(0);
  return project.report("run", template, "--stubs", project.write("../stubs.yaml", JSON.stringify(stubs)), ...flags);
}

test("the project's templates come first and replace ours, and each has an estimate", async () => {
  const project = createProject({
    ".claude/pipelines/templates/release.md": pipeline({ description: "Ours" }, shell("a", "true")),
    ".claude/pipelines/templates/broken.md": ":::shell\n",
    ".claude/pipelines/templates/README.md": "# About\n",
  });
  await project.report("run", "templates/release");
  const { json } = await project.lanebook("templates", "--json");
  expect(json.map(({ name }) => name).join(" ")).toBe(
    "broken release research drafts code-review ticket-to-pr fix-until-green migrate-files incident-triage",
  );
  expect(json[0].estimate).toBeUndefined();
  expect(json[1]).toMatchObject({ description: "Ours", estimate: { costUsd: 0, durationIncomplete: false } });
  expect(json[2].estimate).toMatchObject({ costUsd: null, durationMs: 180_000, declared: true });
});

test("new copies a template from any folder, changes only its name, and never replaces a file", async () => {
  const project = createProject({ "src/a.ts": "" }, { git: true });
  expect((await project.start(["new", "ask", "--template", "research"], { cwd: "src" }).done).status).toBe(0);
  const copy = readFileSync(join(REPOSITORY, "examples/research.md"), "utf8").replace("name: research", "name: ask");
  expect(project.read(".claude/pipelines/ask.md")).toBe(copy);

  const again = await project.lanebook("new", "ask", "--template", "drafts");
  expect([again.status, again.stderr]).toEqual([2, expect.stringContaining("ask.md already exists")]);
  expect(project.read(".claude/pipelines/ask.md")).toBe(copy);
  expect((await project.lanebook("new", "--template", "reserch")).stderr).toContain("Did you mean research?");

  symlinkSync(project.path("../elsewhere.md"), project.path(".claude/pipelines/link.md"));
  expect((await project.lanebook("new", "link")).stderr).toContain("outside the project");
  expect(project.exists("../elsewhere.md")).toBe(false);
});

test("a blank pipeline runs in its project", async () => {
  const project = createProject();
  await project.lanebook("new", "first");
  expect((await project.report("run", "first")).cells.hello.output).toBe(`Hello from ${project.dir}`);
});

test("research sends each angle to the project or the web, never both", async () => {
  const angles = [
    { topic: "ours", where: "project" },
    { topic: "theirs", where: "web" },
  ];
  const stubs = { angles: { output: { angles } }, "in-project": "In a.ts", "on-web": "On a page", answer: "Yes" };
  const { status, cells } = await runWithStubs(createProject(), "research", stubs, "--input", "question=Why?");
  expect(status).toBe(0);
  expect(JSON.parse(cells.study.output).map(({ output }) => output)).toEqual(["In a.ts", "On a page"]);
});

test("code-review sees commits, uncommitted work and new files, and spends nothing on no change", async () => {
  const project = createProject({ "a.txt": "one\n", ".gitignore": ".claude\n" }, { git: true });
  const stubs = { bugs: "None", security: "None", tests: "None", verdict: "Ready" };
  const idle = await runWithStubs(project, "code-review", stubs);
  expect([idle.status, idle.statuses.review]).toEqual([0, "skipped"]);

  project.git("switch", "--create", "work");
  project.write("a.txt", "two\n");
  project.git("commit", "--all", "--message", "Two");
  project.write("a.txt", "two\nthree\n");
  project.write("b.txt", "");
  const { cells } = await project.report("run", "code-review", "--stubs", "../stubs.yaml");
  expect(cells.change.output).toMatch(/-one\n\+two\n\+three\nNew file.*b\.txt/);
  expect(cells.report.output).toBe("Ready");
});

test("fix-until-green pays for no fix of a command that does not exist", async () => {
  const flags = ["--input", "command=no-such-program"];
  const { status, statuses } = await runWithStubs(createProject(), "fix-until-green", { fix: "Done" }, ...flags);
  expect([status, statuses["green#1/fix"]]).toEqual([1, "blocked"]);
});

test("incident-triage goes on when a source is down, and waits for the responder", async () => {
  const project = createProject();
  const stubs = { "from-changes": "None", "from-logs": "A timeout", assessment: "The pool", update: "We know." };
  const inputs = ["--input", "symptom=Checkout is slow", "--input", "logs=echo denied; false"];
  const parked = await runWithStubs(project, "incident-triage", stubs, ...inputs);
  expect([parked.status, parked.statuses.commits, parked.statuses["recent-logs"]]).toEqual([3, "failed", "failed"]);
  expect((await project.report("approve", "last", "agreed")).cells.update.output).toBe("We know.");
});
