import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createProject, REPOSITORY } from "@lanebook/testing";
import { expect, test } from "vitest";

const FOLDER = join(REPOSITORY, "examples");

function projectWith(name: string, files = {}) {
  const project = createProject({ [name]: readFileSync(join(FOLDER, name), "utf8"), ...files });
  mkdirSync((project.env.TMPDIR = project.path("tmp")));
  return project;
}

test("every example has a test, and passes check without a warning", async () => {
  const names = readdirSync(FOLDER).filter((name) => name.endsWith(".md"));
  const tests = ["examples", "templates", "ai/examples", "ai/library"]
    .map((file) => readFileSync(join(import.meta.dirname, `${file}.test.ts`), "utf8"))
    .join();
  expect(names.filter((name) => !tests.includes(name.replace(".md", "")))).toEqual([]);
  const { json } = await createProject().lanebook("check", ...names.map((name) => join(FOLDER, name)), "--json");
  // Whether `gh` is installed says nothing about an example.
  expect(json.problems.filter(({ code }) => code !== "missing-program")).toEqual([]);
});

test("the tour runs with no account", async () => {
  const { status, cells } = await projectWith("tour.md").report("run", "tour.md", "--input", "name=you");
  expect(status).toBe(0);
  expect(cells).toMatchObject({
    hello: { output: "Hello, you" },
    "services[worker]/build": { output: "built worker" },
    "wait#3/probe": { output: "up" },
    recover: { output: "flaky exited with 1 and said: the cache is cold" },
    notes: { status: "skipped" },
  });
});

test("the release parks at its choice, then goes out as a canary and cleans up", async () => {
  const project = projectWith("release.md");
  expect((await project.report("run", "release.md")).status).toBe(3);
  const { status, cells } = await project.report("approve", "last", "strategy", "--choice", "canary");
  expect(status).toBe(0);
  expect(JSON.parse(cells.deploy.output!)).toMatchObject({ next: "1.4.0", share: 10 });
  expect(cells).toMatchObject({ rollback: { status: "skipped" }, announce: { output: "Released 1.4.0 (canary)" } });
  expect(readdirSync(project.path("tmp"))).toEqual([]);
});

test("a release that never gets healthy is rolled back, and fails", async () => {
  const project = projectWith("release.md");
  const flags = ["--input", "broken=true", "--approve", "strategy=all-at-once"];
  const { status, statuses, cells } = await project.report("run", "release.md", ...flags);
  expect(status).toBe(1);
  expect(statuses).toMatchObject({ watch: "failed", promote: "blocked", announce: "blocked", "clean-up": "succeeded" });
  expect(JSON.parse(cells.rollback.output!)).toEqual({ stable: "1.3.2" });
  expect(readdirSync(project.path("tmp"))).toEqual([]);
});

test("the checks call scripts that this repository has", async () => {
  const { scripts } = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8"));
  const echoes = Object.fromEntries(Object.keys(scripts).map((name) => [name, `echo ${name}`]));
  const project = projectWith("checks.md", { "package.json": JSON.stringify({ scripts: echoes }) });
  project.env.npm_config_update_notifier = "false";
  const { status, cells } = await project.report("run", "checks.md", "--input", "tests=usage");
  expect(status).toBe(0);
  expect([cells.lint.output, cells.types.output, cells.test.output]).toEqual([
    "lint",
    "typecheck",
    "pretest\ntest usage",
  ]);
});
