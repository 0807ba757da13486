import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { foldEvents } from "@lanebook/engine";
import { describe, expect, test } from "vitest";
import { openStore } from "./store.ts";
import { startRun } from "./testing/recorded-run.ts";
import { temporaryFolder, temporaryStore } from "./testing/temporary.ts";

const cancel = { type: "cancel" } as const;

describe("runs", () => {
  test("another store reads the same events, from any point", () => {
    const store = temporaryStore();
    const run = startRun(store).succeed("a").end();
    const other = temporaryStore(store.home);
    expect(foldEvents(other.events(run.id))).toEqual(run.state);
    expect(other.events(run.id, 3).map(({ type }) => type)).toEqual(["cell-ended", "run-ended"]);
    expect(other.summary(run.id)).toMatchObject({ status: "succeeded", cells: { succeeded: 1 }, seq: 5 });
  });

  test("a run is found by id, unique prefix or last", () => {
    const store = temporaryStore();
    for (const [id, project] of [
      ["bcd", "/p"],
      ["bcf", "/p"],
      ["x", "/q"],
    ])
      startRun(store, { id, project }).end();
    expect(store.findRun("BCD")).toEqual({ id: "bcd" });
    expect(store.findRun("last", "/p")).toEqual({ id: "bcf" });
    expect(store.findRun("bc")).toMatchObject({ problems: [{ message: expect.stringContaining("bcd, bcf") }] });
    for (const given of ["", "%", "*", "z"])
      expect(store.findRun(given)).toMatchObject({ problems: [{ code: "unknown-run" }] });
    expect(store.findRun("last", "/none")).toHaveProperty("problems");
  });

  test("history is filtered and paged, newest first", () => {
    const store = temporaryStore();
    const ids = [0, 1, 2, 3, 4].map(
      (n) => startRun(store, { path: `/p/${n % 2}.md` }).end(n ? "succeeded" : "failed").id,
    );
    const first = store.listRuns({ project: "/p", path: "/p/0.md", limit: 2 });
    expect(first.runs.map(({ id }) => id)).toEqual([ids[4], ids[2]]);
    expect(store.listRuns({ path: "/p/0.md", limit: 2, before: first.next })).toMatchObject({
      runs: [{ id: ids[0] }],
      next: undefined,
    });
    expect(store.listRuns({ status: "failed" }).runs).toHaveLength(1);
    expect(store.listRuns({ project: "/q" }).runs).toEqual([]);
  });

  test("a follower is told which runs were written, also after the newest was pruned", () => {
    const store = temporaryStore();
    startRun(store).succeed("a").end();
    const follower = temporaryStore(store.home);
    const { cursor } = follower.changes();
    expect(follower.changes(cursor).runs).toEqual([]);
    store.prune({});
    const run = startRun(store);
    expect(follower.changes(cursor).runs).toEqual([run.id]);
  });
});

describe("ownership", () => {
  test("a run whose owner is gone ends as interrupted, once, at the time of its last event", () => {
    const store = temporaryStore();
    const run = startRun(store).start("a");
    const other = temporaryStore(store.home);
    expect(other.summary(run.id)?.status).toBe("running");
    store.close();
    expect(other.listRuns({ status: "interrupted" }).runs).toMatchObject([{ cells: { interrupted: 1 } }]);
    expect(other.events(run.id, run.state.seq)).toMatchObject([{ status: "interrupted", at: run.state.updatedAt }]);
  });

  test("one claimant wins, and only with the run's last seq", () => {
    const store = temporaryStore();
    const { id, state } = startRun(store).end("waiting");
    const other = temporaryStore(store.home);
    expect(other.claim(id, state.seq - 1)).toBe(false);
    expect([other.claim(id, state.seq), store.claim(id, state.seq), other.claim(id, state.seq)]).toEqual([
      true,
      false,
      false,
    ]);
    expect(() => store.append(state, [{ type: "notice", message: "", seq: state.seq + 1, at: 0 }])).toThrow(
      "no longer belongs",
    );
  });

  test("an owner cannot leave while a message waits, and nothing is posted once it has", () => {
    const store = temporaryStore();
    const { id } = startRun(store);
    const other = temporaryStore(store.home);
    expect(other.post(id, cancel)).toBe(true);
    expect(store.release(id)).toBe(false);
    expect(store.take(id)).toEqual([cancel]);
    expect(store.release(id)).toBe(true);
    expect(other.post(id, cancel)).toBe(false);
  });

  test("a cancel that a dead owner never took does not stop the resume", () => {
    const store = temporaryStore();
    const { id } = startRun(store);
    const other = temporaryStore(store.home);
    other.post(id, cancel);
    store.close();
    expect(other.claim(id, other.events(id).length)).toBe(true);
    expect(other.take(id)).toEqual([]);
  });
});

describe("latest results", () => {
  const given = (ticket: string) => ({ inputs: { ticket, repo: "r" }, variables: {} });

  test("are kept overall and for each set of inputs", () => {
    const store = temporaryStore();
    const one = startRun(store, { settings: given("1") })
      .succeed("a")
      .end();
    const two = startRun(store, { settings: given("2") })
      .succeed("a")
      .end();
    expect(store.latestResults("/p/x.md").get("a")?.run).toBe(two.id);
    const reordered = { inputs: { repo: "r", ticket: "1" }, variables: {} };
    expect(store.latestResults("/p/x.md", reordered).get("a")).toMatchObject({ run: one.id, result: one.result("a") });
    expect(store.latestResults("/p/x.md", given("3")).size).toBe(0);
  });

  test("go when the cell starts again or they are discarded, but not in a stubbed run", () => {
    const store = temporaryStore();
    const first = startRun(store).succeed("a").succeed("b").succeed("c").end();
    startRun(store, { settings: { stubs: {} } })
      .start("a")
      .succeed("b")
      .end();
    startRun(store, { settings: { replay: first.id } })
      .succeed("c")
      .end();
    expect([...store.latestResults("/p/x.md").values()].map(({ run }) => run)).toEqual([first.id, first.id, first.id]);
    startRun(store)
      .start("a")
      .succeed("b")
      .add({ type: "results-discarded", reasons: { b: "edited" } });
    expect([...store.latestResults("/p/x.md").keys()]).toEqual(["c"]);
  });
});

describe("spend", () => {
  test("each dollar counts once, across reports and retries", () => {
    const store = temporaryStore();
    startRun(store).start("a", "ai").use("a", 0.1, true).use("a", 0.3).start("a", "ai").use("a", 0.2).finish("a").end();
    startRun(store)
      .succeed("a", { cached: { savedUsd: 0.2 } })
      .end();
    startRun(store, { project: "/q" }).start("b", "ai").use("b", 7).finish("b").end();
    const total = { costUsd: 0.5, incomplete: false };
    for (const since of [undefined, Date.now() - 86_400_000]) {
      expect(store.spend({ project: "/p", since })).toMatchObject({
        ...total,
        savedUsd: 0.2,
        cacheHits: 1,
        days: [{ ...total, models: { opus: 0.5 } }],
        models: [{ ...total, model: "opus", outputTokens: 10 }],
        pipelines: [{ ...total, path: "/p/x.md" }],
        cells: [{ ...total, address: "a" }],
      });
    }
    expect(store.spend().costUsd).toBe(7.5);
    expect(store.spend({ since: Date.now() + 2 * 86_400_000 }).costUsd).toBe(0);
  });

  test("an AI cell that was interrupted before it reported has an unknown cost", () => {
    const store = temporaryStore();
    startRun(store).start("a", "ai");
    store.close();
    expect(temporaryStore(store.home).spend()).toMatchObject({ incomplete: true, days: [{ incomplete: true }] });
  });

  test("estimates learn from real work only", () => {
    const store = temporaryStore();
    startRun(store).start("a", "ai").use("a", 0.4).finish("a").start("cut").end("cancelled");
    startRun(store)
      .succeed("a", { cached: { savedUsd: 0.4 } })
      .end();
    startRun(store, { settings: { stubs: {} } })
      .succeed("a")
      .end();
    expect([...store.samples("/p/x.md")]).toEqual([["a", [{ durationMs: 20, costUsd: 0.4 }]]]);
  });

  test("a trial of a few items estimates the whole list", () => {
    const store = temporaryStore();
    const run = startRun(store).start("all", "each").add({ type: "items-listed", key: "all", listed: 30, taken: 3 });
    run.use("all", 0.5).finish("all").end();
    expect(store.samples("/p/x.md").get("all")).toEqual([{ durationMs: 300, costUsd: 5 }]);
  });
});

describe("prune", () => {
  test("removes old runs with their files and results, and spares those still needed", () => {
    const store = temporaryStore();
    const old = startRun(store).succeed("old").end();
    const lender = startRun(store).succeed("a").end();
    const parked = startRun(store).list("a");
    parked
      .add({ type: "cell-borrowed", key: "a", reason: { code: "", message: "" }, result: lender.result("a") })
      .end("waiting");
    const live = startRun(store);
    const newest = startRun(store).end();
    const folder = join(store.home, "runs", old.id);
    mkdirSync(folder, { recursive: true });

    const planned = store.prune({ keep: 1, dryRun: true });
    expect(existsSync(folder)).toBe(true);
    expect(store.prune({ keep: 1 })).toEqual(planned);
    expect(planned.removed.map(({ id }) => id)).toEqual([old.id]);
    expect(Object.fromEntries(planned.spared.map(({ run, why }) => [why, run.id]))).toEqual({
      live: live.id,
      parked: parked.id,
      borrowed: lender.id,
    });
    expect(existsSync(folder)).toBe(false);
    expect([...store.latestResults("/p/x.md").keys()]).toEqual(["a"]);
    expect(store.summary(newest.id)).toBeDefined();
  });

  test("by age, within a project", () => {
    const store = temporaryStore();
    const old = startRun(store, { at: 1000 }).end();
    startRun(store, { at: 1000, project: "/q" }).end();
    startRun(store).end();
    expect(store.prune({ project: "/p", olderThanMs: 60_000 }).removed).toMatchObject([{ id: old.id }]);
  });
});

describe("opening", () => {
  test("a new home is its owner's alone", () => {
    const store = temporaryStore(join(temporaryFolder(), "new/home"));
    expect(statSync(store.home).mode & 0o777).toBe(0o700);
    expect(statSync(store.database.file).mode & 0o777).toBe(0o600);
  });

  test("a damaged database is named and left as it is", () => {
    const file = join(temporaryFolder(), "lanebook.db");
    writeFileSync(file, "not a database".repeat(100));
    expect(() => openStore(join(file, ".."))).toThrow(`${file} is damaged`);
    expect(readFileSync(file, "utf8")).toBe("not a database".repeat(100));
  });

  test("a newer version's database is refused untouched", () => {
    const store = temporaryStore();
    store.database.run("PRAGMA user_version = 99");
    store.close();
    const bytes = readFileSync(store.database.file);
    expect(() => openStore(store.home)).toThrow("newer Lanebook");
    expect(readFileSync(store.database.file).equals(bytes)).toBe(true);
  });

  test("a home that is a file is a clear error", () => {
    const file = join(temporaryFolder(), "file");
    writeFileSync(file, "");
    expect(() => openStore(file)).toThrow(`cannot write ${file}`);
  });
});
