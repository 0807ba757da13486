// The history list, the cost dashboard and an estimate, through the built kernel's API, after few runs and after many.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { runnerImport } from "vite";
import { BIN, cleanEnvironment, interleave, median, printTable, targetRows } from "./measure.mjs";

const DAY_MS = 24 * 60 * 60 * 1000;
const DAYS = 365;
const PIPELINES = 10;
const AI_CELLS = ["plan", "implement", "review"];
const REPEATS = 60;

const FILE = "3.md";
const SOURCE = [
  "---\ninputs:\n  ticket: {}\n---\n",
  ...AI_CELLS.map((id) => `:::ai{#${id}}\nWork on \${ticket}.\n:::\n`),
  ":::shell{#test}\n```bash\ntrue\n```\n:::\n",
].join("\n");

/** Each list asks for a page that both histories fill, so that both answers are as long. */
const QUESTIONS = {
  "History, a page": { path: "/history/runs?limit=25", holds: ({ runs }) => runs.length === 25 },
  "History, one pipeline": { path: `/history/runs?file=${FILE}&limit=5`, holds: ({ runs }) => runs.length === 5 },
  "History, those that failed": {
    path: "/history/runs?status=failed&limit=10",
    holds: ({ runs }) => runs.length === 10,
  },
  "Dashboard, 30 days": { path: "/history/spend?days=30", holds: ({ costUsd }) => costUsd > 0 },
  "Dashboard, 90 days": { path: "/history/spend?days=90", holds: ({ costUsd }) => costUsd > 0 },
  "Dashboard, all time": { path: "/history/spend", holds: ({ costUsd }) => costUsd > 0 },
  Estimate: {
    path: "/pipeline/estimate",
    body: { file: FILE, source: SOURCE, inputs: { ticket: "7" }, variables: {}, selection: {} },
    holds: ({ estimate }) => estimate?.costUsd > 0,
  },
};

const load = async (file) => (await runnerImport(join(import.meta.dirname, "../../kernel/src/store", file))).module;

/** A project whose runs are spread evenly over a year, each with inputs of its own, and a kernel that serves it. */
async function kernelAfter(runs, home) {
  const [{ openStore }, { startRun }] = await Promise.all([load("store.ts"), load("testing/recorded-run.ts")]);
  mkdirSync(join(home, "project"), { recursive: true });
  const project = realpathSync(join(home, "project"));
  writeFileSync(join(project, FILE), SOURCE);
  const env = cleanEnvironment(home);
  const store = openStore(env.LANEBOOK_HOME);
  store.transaction(() => {
    for (let n = 0; n < runs; n++) {
      const at = Date.now() - (1 - n / runs) * DAYS * DAY_MS;
      const path = join(project, `${n % PIPELINES}.md`);
      const run = startRun(store, { project, path, at, settings: { inputs: { ticket: `${n}` } } });
      for (const cell of AI_CELLS) run.start(cell, "ai").use(cell, 0.1).finish(cell);
      run.succeed("test").end(n % 7 ? "succeeded" : "failed");
    }
  });
  store.close();

  const args = [BIN, "open", "--no-browser", "--port", "0"];
  const child = spawn(process.execPath, args, { cwd: project, env, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  for await (const line of createInterface({ input: child.stdout })) {
    if (line.startsWith("http:")) return { address: new URL(line), stop: () => (child.kill(), exited) };
  }
  throw new Error("The kernel did not start");
}

/** The median time from a request to its parsed answer. */
async function timeAnswers({ address }, { path, body, holds }) {
  const request = {
    headers: { authorization: `Bearer ${address.searchParams.get("token")}`, "content-type": "application/json" },
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  };
  const times = [];
  for (let n = 0; n < REPEATS; n++) {
    const started = performance.now();
    const answer = await (await fetch(`${address.origin}/api${path}`, request)).json();
    times.push(performance.now() - started);
    if (answer.error || !holds(answer)) throw new Error(`${path} answered ${JSON.stringify(answer).slice(0, 300)}`);
  }
  return median(times);
}

export default async function history({ folder, rounds = 5, chosen }) {
  const kernels = [];
  const times = [["Request", "100 runs, ms", "10,000 runs, ms"]];
  const targets = [["10,000 runs ÷ 100", "Ratio", "Target", ""]];
  try {
    for (const runs of [100, 10_000]) kernels.push(await kernelAfter(runs, join(folder, `history-${runs}`)));
    for (const [title, question] of Object.entries(QUESTIONS).filter(([name]) => chosen(name))) {
      const [askFew, askMany] = kernels.map((kernel) => () => timeAnswers(kernel, question));
      const { few, many } = await interleave({ few: askFew, many: askMany }, rounds);
      times.push([title, few.toFixed(2), many.toFixed(2)]);
      targets.push(...targetRows(title, many / few, 2));
    }
  } finally {
    await Promise.all(kernels.map((kernel) => kernel.stop()));
  }
  printTable(times);
  printTable(targets);
}
