import { readdirSync, renameSync, symlinkSync } from "node:fs";
import { cell, createProject, pipeline, shell } from "@lanebook/testing";
import { expect, test } from "vitest";

const DEPLOY = pipeline(
  { description: "Ship: now", inputs: { version: {} } },
  cell("approval", "ok", "Go?"),
  shell("ship", "true"),
);
const shared = (name) => `.claude/pipelines/${name}.md`;
const agent = (name) => `.claude/agents/${name}.md`;

test("sync writes the same bytes in any checkout, and --check fails until it has", async () => {
  const project = createProject({ [shared("deploy")]: DEPLOY, [shared("README")]: "# Ours\n" });
  const other = createProject({ [shared("deploy")]: `\uFEFF${DEPLOY.replaceAll("\n", "\r\n")}` });
  const before = await project.lanebook("sync", "--check");
  expect([before.status, before.stdout]).toEqual([1, expect.stringContaining("deploy.md is missing")]);
  expect(project.exists(".claude/agents")).toBe(false);

  await Promise.all([project.lanebook("sync"), other.lanebook("sync")]);
  const text = project.read(agent("deploy"));
  expect(other.read(agent("deploy"))).toBe(text);
  expect(text).toContain("lanebook run deploy --input version='VALUE'");
  expect(text).toContain("`ok` (approval: stop here)");
  expect(readdirSync(project.path(".claude/agents"))).toEqual(["deploy.md"]);

  project.write(agent("deploy"), text.replaceAll("\n", "\r\n"));
  expect((await project.lanebook("sync", "--check")).status).toBe(0);
});

test("a renamed pipeline takes its agent along, and a broken one keeps its last", async () => {
  const project = createProject({ [shared("a")]: DEPLOY, [shared("b")]: DEPLOY });
  await project.lanebook("sync");
  const kept = project.read(agent("b"));
  renameSync(project.path(shared("a")), project.path(shared("c")));
  project.write(shared("b"), ":::shell\n");
  const { status, json } = await project.lanebook("sync", "--json");
  expect([status, ...json.files.map(({ action }) => action)]).toEqual([1, "remove", "blocked", "create"]);
  expect(json.files[1].message).toMatch(/has an error on line 1: .*[^.]$/);
  expect(readdirSync(project.path(".claude/agents"))).toEqual(["b.md", "c.md"]);
  expect(project.read(agent("b"))).toBe(kept);
});

test("nothing that a person wrote is replaced, removed or shadowed", async () => {
  const project = createProject({ [shared("edited")]: DEPLOY, [shared("gone")]: DEPLOY });
  await project.lanebook("sync");
  const theirs = {
    [agent("edited")]: `${project.read(agent("edited"))}Be careful.\n`,
    [agent("gone")]: `${project.read(agent("gone"))}Be careful.\n`,
    [agent("foreign")]: "---\nname: foreign\ndescription: Mine\n---\n",
    [agent("team/other")]: "---\nname: twin\ndescription: Mine\n---\n",
    [agent("alone")]: "---\nname: alone\ndescription: Mine\n---\n",
  };
  for (const [path, text] of Object.entries(theirs)) project.write(path, text);
  for (const name of ["foreign", "twin", "Plan", "link", "two words"]) project.write(shared(name), DEPLOY);
  project.write(shared("gone"), "No cells.\n");
  symlinkSync(project.path("../target.md"), project.path(agent("link")));

  const { status, json } = await project.lanebook("sync", "--json");
  expect(status).toBe(1);
  expect(Object.fromEntries(json.files.map(({ name, message }) => [name, message]))).toEqual({
    edited: "it was edited by hand",
    gone: "it was edited by hand, and its pipeline is gone",
    foreign: "Lanebook did not generate it",
    link: "Lanebook did not generate it",
    twin: ".claude/agents/team/other.md is an agent named twin already",
    Plan: expect.stringContaining("Claude Code's own"),
    "two words": expect.stringContaining("only letters"),
  });
  for (const [path, text] of Object.entries(theirs)) expect(project.read(path)).toBe(text);
  expect(["../target.md", agent("twin"), agent("Plan")].filter((path) => project.exists(path))).toEqual([]);
});

test("a pipeline's own generated agent does not make the tree dirty", async () => {
  const project = createProject({}, { git: true });
  project.write(shared("save"), pipeline(cell("git", "commit action=commit", "Save")));
  await project.lanebook("sync");
  expect((await project.report("run", "save")).status).toBe(0);
});
