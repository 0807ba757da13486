// What the history list, the cost dashboard and an estimate ask of the store, after few runs and after many.
import { join } from "node:path";
import { runnerImport } from "vite";
import { interleave, printTable, targetRows } from "./measure.mjs";

const DAY_MS = 24 * 60 * 60 * 1000;
const DAYS = 365;
const PIPELINES = 10;
const AI_CELLS = ["plan", "implement", "review"];
const REPEATS = 50;

const load = async (file) => (await runnerImport(join(import.meta.dirname, "../../kernel/src/store", file))).module;

export default async function history({ folder, rounds, chosen }) {
  const [{ openStore }, { startRun }] = await Promise.all([load("store.ts"), load("testing/recorded-run.ts")]);

  /** Spread evenly over a year, each with inputs of its own. */
  function storeWith(runs) {
    const store = openStore(join(folder, `history-${runs}`));
    store.transaction(() => {
      for (let n = 0; n < runs; n++) {
        const at = Date.now() - (1 - n / runs) * DAYS * DAY_MS;
        const run = startRun(store, { path: `/p/${n % PIPELINES}.md`, at, settings: { inputs: { ticket: `${n}` } } });
        for (const cell of AI_CELLS) run.start(cell, "ai").use(cell, 0.1).finish(cell);
        run.succeed("test").end(n % 7 ? "succeeded" : "failed");
      }
    });
    return store;
  }

  const questions = {
    "History, a page": (store) => store.listRuns({ project: "/p" }),
    "History, 10 of one pipeline": (store) => store.listRuns({ project: "/p", path: "/p/3.md", limit: 10 }),
    "History, 10 that failed": (store) => store.listRuns({ project: "/p", status: "failed", limit: 10 }),
    "Spend, all time": (store) => store.spend({ project: "/p" }),
    "Spend, 30 days": (store) => store.spend({ project: "/p", since: Date.now() - 30 * DAY_MS }),
    "Timings for an estimate": (store) => store.samples("/p/3.md"),
    "Latest results": (store) => store.latestResults("/p/3.md"),
  };
  const stores = { few: storeWith(100), many: storeWith(10_000) };
  const times = [["Question", "100 runs, ms", "10,000 runs, ms"]];
  const targets = [["10,000 runs ÷ 100", "Ratio", "Target", ""]];
  for (const [title, ask] of Object.entries(questions).filter(([name]) => chosen(name))) {
    const timing = (store) => () => {
      const started = performance.now();
      for (let n = 0; n < REPEATS; n++) ask(store);
      return (performance.now() - started) / REPEATS;
    };
    const { few, many } = await interleave({ few: timing(stores.few), many: timing(stores.many) }, rounds);
    times.push([title, few.toFixed(3), many.toFixed(3)]);
    targets.push(...targetRows(title, many / few, 2));
  }
  printTable(times);
  printTable(targets);
  for (const store of Object.values(stores)) store.close();
}
