import { spawnSync } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { cell, createProject, pipeline, REPOSITORY, shell } from "@lanebook/testing";
import { expect, test } from "vitest";
import { freeAddress, hasTemporal } from "../../src/temporal.mjs";
import { published } from "./fleet.ts";

const source = pipeline(shell("here", "touch ran"), shell("there runs-on=pool", "touch ran"));
const create = async () =>
  createProject({ "p.md": source }, { git: true, env: { TEMPORAL_ADDRESS: await freeAddress() } });

test("without the package nothing runs, and the message says how to install it", async () => {
  const project = published(await create());
  const copy = join(project.root, "lanebook");
  for (const part of ["bin", "dist/cli"]) cpSync(join(REPOSITORY, part), join(copy, part), { recursive: true });
  symlinkSync(join(REPOSITORY, "node_modules"), join(copy, "node_modules"));
  const place = { cwd: project.dir, env: project.env, encoding: "utf8" } as const;
  const { status, stderr } = spawnSync(process.execPath, [join(copy, "bin/lanebook.cjs"), "run", "p.md"], place);
  expect([status, project.exists("ran")]).toEqual([2, false]);
  expect(stderr).toContain("npm run temporal");
});

test.skipIf(!hasTemporal)("without a server nothing runs but a part that needs none", async () => {
  const project = published(await create());
  const { status, stderr } = await project.lanebook("run", "p.md");
  expect([status, project.exists("ran")]).toEqual([2, false]);
  expect(stderr).toContain(`no Temporal server answers at ${project.env.TEMPORAL_ADDRESS}`);
  expect((await project.lanebook("run", "p.md", "--only", "here")).status).toBe(0);
});

test("code that a worker could not get is refused", async () => {
  const project = await create();
  const refusal = async () => (await project.lanebook("run", "p.md")).stderr;
  expect(await refusal()).toContain("the repository has no remote");
  published(project).write("new.txt", "x");
  expect(await refusal()).toContain("uncommitted changes to 1 file (new.txt)");
  project.git("add", ".");
  project.git("commit", "-m", "New");
  expect(await refusal()).toContain("main has 1 commit that origin lacks");
  expect(project.exists("ran")).toBe(false);
});

test("cells that cannot be right on a worker are refused", async () => {
  const project = await create();
  const inside = [shell("a background", "true"), shell("b interactive", "true"), cell("ai", "d continue=c", "More.")];
  project.write(
    "p.md",
    pipeline(
      cell("ai", "c", "Plan."),
      cell("group", "all runs-on=pool", ...inside),
      cell("git", "e action=tag name=v1 runs-on=pool"),
    ),
  );
  const { stderr } = await project.lanebook("run", "p.md");
  expect(stderr.match(/(?<=error: )\w(?= (runs on|cannot))/g)).toEqual(["a", "b", "d", "e"]);
});
