import { execFile, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { BIN, cell, createProject, pipeline, shell } from "@lanebook/testing";
import Database from "better-sqlite3";
import { expect, test } from "vitest";

const CAN_MOUNT = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).status === 0;

test("20 runs at once on one store each keep their own results", async () => {
  const source = pipeline(
    { inputs: { n: { type: "number" } } },
    cell("each", 'all over="[1, 2, 3]"', shell("work", 'echo "$n.$item"')),
    shell("sum", 'echo "${all.output[2].output}"'),
  );
  const project = createProject({ "p.md": source });
  const numbers = Array.from({ length: 20 }, (_, n) => n);
  const runs = await Promise.all(numbers.map((n) => project.report("run", "p.md", "--input", `n=${n}`)));
  expect(runs.map(({ status, cells }) => [status, cells.sum.output])).toEqual(numbers.map((n) => [0, `${n}.3`]));
  expect((await project.lanebook("runs", "--json")).json.map(({ status }) => status)).toEqual(
    Array(20).fill("succeeded"),
  );
});

test.skipIf(!CAN_MOUNT).each([
  ["its output", "head -c 8000000 /dev/zero | tr '\\0' x"],
  ["another program", 'cat /dev/zero > "$LANEBOOK_HOME/filler" 2>/dev/null || true'],
])("when %s fills the disk, the run says so, and a resume repeats nothing finished", async (_, fill) => {
  const steps = Array.from({ length: 30 }, (_, n) => shell(`step${n}`, "echo step"));
  const project = createProject({
    "p.md": pipeline(shell("first", "echo first >> starts"), shell("fill", `[ -e roomy ] || { ${fill}; }`), ...steps),
  });
  mkdirSync(project.store);
  const script = `
    mount -t tmpfs -o size=4m,mode=700 none "$LANEBOOK_HOME"
    "$@" run p.md >/dev/null 2>said.stderr; echo $? > failed
    mount -o remount,size=64m "$LANEBOOK_HOME"; touch roomy
    "$@" resume last --json`;
  const { stdout } = await promisify(execFile)(
    "unshare",
    ["-rm", "bash", "-c", script, "bash", process.execPath, BIN],
    { cwd: project.dir, env: project.env },
  );
  expect([project.read("failed"), project.read("said.stderr")]).toEqual([
    "1\n",
    expect.stringMatching(/disk is full[^]*lanebook resume/),
  ]);
  expect([JSON.parse(stdout).status, project.read("starts")]).toEqual(["succeeded", "first\n"]);
});

test.each([
  [
    "damaged",
    (file) => writeFileSync(file, "This is no database, though it is long enough to be read as one. ".repeat(99)),
  ],
  ["newer", (file) => new Database(file).exec("CREATE TABLE future (x); PRAGMA user_version = 999").close()],
])("a %s store is refused and left untouched, and nothing runs", async (word, spoil) => {
  const project = createProject({ "p.md": pipeline(shell("a", "touch ran")) });
  const file = join(project.store, "lanebook.db");
  mkdirSync(project.store);
  spoil(file);
  const before = readFileSync(file);
  for (const command of [["run", "p.md"], ["runs"], ["open", "--no-browser", "--port", "0"]]) {
    expect(await project.lanebook(...command), command[0]).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(word),
    });
  }
  expect([readFileSync(file).equals(before), project.exists("ran")]).toEqual([true, false]);
});
