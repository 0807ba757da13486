import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createProject, pipeline, shell } from "@lanebook/testing";
import { expect, test } from "vitest";

test("a setting is set, read, listed and removed", async () => {
  const project = createProject();
  chmodSync(project.write("tools/claude", "#!/bin/sh\n"), 0o755);
  await Promise.all([
    project.lanebook("settings", "retention-days", "30d"),
    project.lanebook("settings", "claude", "tools/claude"),
  ]);
  expect((await project.lanebook("settings", "retentionDays")).stdout).toBe("30\n");
  await project.lanebook("settings", "retentionDays", "--unset");
  expect(await project.lanebook("settings", "--json")).toMatchObject({
    json: { claude: project.path("tools/claude"), retentionDays: null },
    stderr: expect.stringContaining("LANEBOOK_CLAUDE"),
  });
});

test.each([
  [["retentionDays", "0"], "is not a number of days above 0"],
  [["issueTracker", "owner/name"], "is not an http or https address"],
  [["claude", "./missing"], "there is no program"],
  [["defaultModle", "opus"], "Did you mean defaultModel?"],
])("settings %s is refused, and nothing is written", async (args, cause) => {
  const project = createProject();
  expect(await project.lanebook("settings", ...args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(cause),
  });
  expect(project.exists(join(project.store, "settings.json"))).toBe(false);
});

test("a bad value in the file is named, and can be put right", async () => {
  const project = createProject();
  project.write(join(project.store, "settings.json"), '{"retentionDays": "soon", "defaultModel": "opus"}');
  expect(await project.lanebook("settings")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("retentionDays"),
  });
  await project.lanebook("settings", "retentionDays", "7");
  expect((await project.lanebook("settings", "--json")).json).toMatchObject({ retentionDays: 7, defaultModel: "opus" });
});

test("a crash in the middle of a run is logged, without the run's secret or the home folder", async () => {
  const project = createProject({}, { env: { PLAIN: "open-sesame" } });
  const gate = project.gate("work");
  const fault = project.write(
    "fault.cjs",
    'process.on("SIGUSR2", () => { throw new Error(`lost ${process.env.PLAIN} in ${process.env.HOME}/x`); });',
  );
  project.write("p.md", pipeline({ secrets: ["PLAIN"] }, shell("work", gate.script)));
  const run = project.start(["run", "p.md"], { env: { NODE_OPTIONS: `--require ${fault}` } });
  await gate.reached();
  const crashed = run.kill("SIGUSR2");
  await run.waitFor(/lanebook errors/);
  gate.release();
  expect((await crashed).status).toBe(1);
  expect((await project.lanebook("errors")).stdout).toMatch(/cli {2}lanebook run\n.*\nError: lost \*\*\* in ~\/x\n/);
  expect(readFileSync(join(project.store, "errors.log"), "utf8")).not.toContain("open-sesame");
  expect((await project.lanebook("errors", "--clear", "--json")).json).toEqual([]);
});
