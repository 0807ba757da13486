import { chmodSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeFiles } from "../git/testing/repository.ts";
import { startRun } from "../store/testing/recorded-run.ts";
import { temporaryFolder, temporaryStore } from "../store/testing/temporary.ts";
import { lookupCache, saveCache } from "./cache.ts";

function cachedCell(watch, files = {}) {
  const cwd = temporaryFolder();
  const store = temporaryStore(join(cwd, "state"));
  writeFiles(cwd, files);
  const task = (stamp, fingerprint) => ({ key: "build", stamp, cache: { watch, fingerprint } });
  const result = {
    status: "succeeded",
    stamp: "one/1.1",
    log: "one/1.1",
    basis: { definition: "d" },
    output: { text: "ok" },
  };
  return {
    cwd,
    store,
    result,
    save: (change = {}) =>
      saveCache(store, "/p/x.md", task("one/1.1", { body: "1" }), cwd, { ...result, ...change }, 0.25),
    lookup: (fingerprint = { body: "1" }, stamp = "two/1.4") =>
      lookupCache(store, "/p/x.md", task(stamp, fingerprint), cwd),
  };
}

test("a hit repeats the result, and its files outlive the run that made them", async () => {
  const cell = cachedCell([]);
  for (const id of ["one", "two"]) startRun(cell.store, { id }).end();
  expect(await cell.lookup()).toEqual({ miss: "it has no cached result" });
  writeFiles(cell.store.home, { "runs/one/1.1.log": "log", "runs/one/1.1.out": "output" });
  await cell.save({ output: { text: "out", file: "runs/one/1.1.out" } });
  expect((await cell.lookup()).hit).toEqual({
    ...cell.result,
    log: "two/1.4",
    output: { text: "out", file: "runs/two/1.4.out" },
    cached: { savedUsd: 0.25 },
  });

  cell.store.prune({ keep: 1 });
  expect(readFileSync(join(cell.store.home, "runs/two/1.4.log"), "utf8")).toBe("log");
  expect(await cell.lookup(undefined, "two/2.1")).toHaveProperty("hit.cached.savedUsd", 0.25);
  cell.store.prune({});
  expect(await cell.lookup()).toEqual({ miss: "it has no cached result" });
});

test("a miss says what changed", async () => {
  const cell = cachedCell(["src", "!**/*.log"], { "src/a": "1", "src/.b": "1", "src/c": "1", "src/x.log": "1" });
  await cell.save();
  writeFiles(cell.cwd, { "src/a": "1", "src/x.log": "2", other: "2" });
  expect(await cell.lookup()).toHaveProperty("hit");
  expect(await cell.lookup({ body: "2", "input ticket": "7" })).toEqual({ miss: "body changed, input ticket changed" });
  writeFiles(cell.cwd, { "src/.b": "2", "src/d": "1" });
  rmSync(join(cell.cwd, "src/c"));
  expect(await cell.lookup()).toEqual({ miss: "src/.b changed, src/d was added, src/c was removed" });
  chmodSync(join(cell.cwd, "src/a"), 0o755);
  expect((await cell.lookup()).miss).toMatch(/src\/a changed.* and 1 more$/);
});

test("an edit that keeps a file's size and time is still a change", async () => {
  const cell = cachedCell(["a"], { a: "1" });
  const file = join(cell.cwd, "a");
  utimesSync(file, 1000, 1000);
  const { ctimeMs } = statSync(file);
  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => void vi.useRealTimers());
  await cell.save();
  while (statSync(file).ctimeMs === ctimeMs) {
    writeFiles(cell.cwd, { a: "2" });
    utimesSync(file, 1000, 1000);
  }
  expect(await cell.lookup()).toEqual({ miss: "a changed" });
});

test("everything means neither git's folder nor Lanebook's own", async () => {
  const cell = cachedCell(["**"], { a: "1", ".git/index": "1" });
  await cell.save();
  writeFiles(cell.cwd, { ".git/index": "2", "state/runs/x.log": "" });
  expect(await cell.lookup()).toHaveProperty("hit");
});

test.each(["app/[id]/(page).tsx", "./app/**/*.tsx", "app/", "../NAME/app", "CWD/app/*/*"])(
  "%s is watched",
  async (glob) => {
    const watch = [];
    const cell = cachedCell(watch, { "app/[id]/(page).tsx": "1" });
    watch.push(glob.replace("NAME", cell.cwd.split("/").at(-1)).replace("CWD", cell.cwd));
    expect(await cell.save()).toEqual([]);
    writeFiles(cell.cwd, { "app/[id]/(page).tsx": "2" });
    expect((await cell.lookup()).miss).toContain("(page).tsx changed");
  },
);

test("a glob that matches nothing is warned of each time", async () => {
  const cell = cachedCell(["a", "scr/**"], { a: "1" });
  const warnings = [expect.stringContaining("scr/** matches no file")];
  expect(await cell.save()).toEqual(warnings);
  expect(await cell.lookup()).toMatchObject({ warnings });
});

test.each([{ status: "failed" }, { output: { text: "***", masked: true } }, { exports: { TOKEN: { masked: true } } }])(
  "a result with %j is not cached, nor hidden by an earlier success",
  async (change) => {
    const cell = cachedCell([]);
    await cell.save();
    await cell.save(change);
    expect(await cell.lookup()).toHaveProperty("miss");
  },
);

test("an output file that a later cell changed is not served", async () => {
  const cell = cachedCell([]);
  writeFiles(cell.store.home, { "runs/one/1.1.out": "output" });
  await cell.save({ output: { text: "out", file: "runs/one/1.1.out" } });
  writeFiles(cell.store.home, { "runs/one/1.1.out": "sorted in place" });
  expect(await cell.lookup()).toEqual({ miss: "its cached output has been removed or changed" });
});
