// The notebook beside JupyterLab with a bash kernel, in one headless Chromium. Each page has a fresh profile, so
// nothing is cached. `--only lanebook` leaves JupyterLab out.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { launchChromium } from "../src/browser/chromium.ts";
import { BIN, cleanEnvironment, interleave, median, printTable, targetRows } from "./measure.mjs";
import { jupyterLab, lanebook } from "./notebook/apps.mjs";
import { editFirstCell, installProbes, keyToPaint, runToPaint, scriptBytes, settle } from "./notebook/probes.mjs";

const LINES = 200_000;
const echoes = (count) => Array.from({ length: count }, (_, n) => `echo "line ${n}" | tr a-z A-Z`);

const TITLES = {
  start: "Server start to an editable cell, ms",
  open: "Open 500 cells by URL, ms",
  script: "JavaScript before the first edit, KB",
  key: "Key to paint at 500 cells, p95 ms",
  keyLarge: "Key to paint at 5,000 cells, p95 ms",
  run: "Run click to painted output, ms",
  flood: "200,000 lines: click to the last one painted, ms",
  floodTask: "200,000 lines: longest task over 50 ms",
};

export default async function measure({ folder, rounds = 3, chosen }) {
  const browser = await launchChromium();
  const apps = {};
  for (const [name, create] of Object.entries({ Lanebook: lanebook, JupyterLab: jupyterLab })) {
    mkdirSync(join(folder, name));
    const app = (name === "Lanebook" || Object.values(TITLES).some(chosen)) && create(join(folder, name));
    if (app) apps[name] = app;
  }
  const wanted = (row) => chosen(TITLES[row]) || chosen(`Lanebook ${TITLES[row]}`);
  const figures = Object.fromEntries(Object.keys(TITLES).map((row) => [row, {}]));
  const servers = new Map();
  const each = (work) => Object.fromEntries(Object.entries(apps).map(([name, app]) => [name, () => work(app, name)]));

  /** Gives `work` a blank page and a function that opens a notebook of those scripts in it. */
  async function inPage(app, name, scripts, work) {
    app.write(name, scripts);
    const context = await browser.newContext({ viewport: { width: 1280, height: 900 } });
    context.setDefaultTimeout(120_000);
    await context.addInitScript(installProbes);
    const page = await context.newPage();
    async function open(server = servers.get(app)) {
      await page.goto(app.address(server, name), { waitUntil: "commit" });
      await editFirstCell(page, app);
    }
    return work(page, open).finally(() => context.close());
  }

  const startToEdit = (app) =>
    inPage(app, "small", echoes(5), async (_page, open) => {
      const started = performance.now();
      const server = await app.start();
      return open(server)
        .then(() => performance.now() - started)
        .finally(server.stop);
    });

  const openLarge = (app, name) =>
    inPage(app, "open", echoes(500), async (page, open) => {
      const started = performance.now();
      await open();
      const ms = performance.now() - started;
      figures.script[name] = Math.max(figures.script[name] ?? 0, (await scriptBytes(page)) / 1000);
      return ms;
    });

  const typeIn = (app, cells) =>
    inPage(app, `typing${cells}`, echoes(cells), async (page, open) => {
      await open();
      await settle(page);
      return keyToPaint(page);
    });

  const runSmall = (app) =>
    inPage(app, "run", ['echo "<$RANDOM$RANDOM>"', "true"], async (page, open) => {
      await open();
      await settle(page);
      const times = [];
      for (let round = 0; round <= 3 * rounds; round++) times.push((await runToPaint(page, app, "<\\d+>")).ms);
      return median(times.slice(1));
    });

  const flood = (app, name) =>
    inPage(app, "flood", [`seq ${LINES}`, "true"], async (page, open) => {
      await open();
      await settle(page);
      const { ms, longestTask } = await runToPaint(page, app, `${LINES - 1}\\s*${LINES}`, 15_000);
      figures.floodTask[name] = longestTask;
      return ms;
    });

  try {
    if (wanted("start")) figures.start = await interleave(each(startToEdit), rounds);
    for (const app of Object.values(apps)) servers.set(app, await app.start());
    if (wanted("open") || wanted("script")) figures.open = await interleave(each(openLarge), rounds);
    for (const [name, app] of Object.entries(apps)) {
      if (wanted("key")) figures.key[name] = await typeIn(app, 500);
      if (wanted("keyLarge") && name === "Lanebook") figures.keyLarge[name] = await typeIn(app, 5000);
      if (wanted("run")) figures.run[name] = await runSmall(app);
      if (wanted("flood")) figures.flood[name] = await flood(app, name);
    }
  } finally {
    await browser.close();
    await Promise.all([...servers.values()].map((server) => server.stop()));
  }
  report(figures, Object.keys(apps), wanted("flood") ? LINES - keptLines(folder) : undefined);
}

function keptLines(folder) {
  const options = {
    cwd: join(folder, "Lanebook"),
    env: cleanEnvironment(folder),
    encoding: "utf8",
    maxBuffer: Infinity,
  };
  const lines = execFileSync(process.execPath, [BIN, "logs", "last", "s0"], options).split("\n");
  return lines.filter((line, index) => line === String(index + 1)).length;
}

function report(figures, names, lost) {
  const show = (figure) => (Number.isNaN(figure) ? "never" : (figure?.toFixed(0) ?? ""));
  const rows = Object.entries(TITLES).filter(([row]) => figures[row].Lanebook !== undefined);
  if (rows.length === 0) return;
  printTable([
    ["", ...names],
    ...rows.map(([row, title]) => [title, ...names.map((name) => show(figures[row][name]))]),
  ]);
  const ratio = (row) => figures[row].Lanebook / figures[row].JupyterLab;
  printTable([
    ["Target", "Figure", "Limit", ""],
    ...targetRows("Start ÷ JupyterLab's", ratio("start"), 0.25),
    ...targetRows("Open ÷ JupyterLab's", ratio("open"), 0.25),
    ...targetRows("JavaScript ÷ JupyterLab's", ratio("script"), 0.25),
    ...targetRows("Key ÷ JupyterLab's", ratio("key"), 0.5),
    ...targetRows("Key at 5,000 cells ÷ at 500", figures.keyLarge.Lanebook / figures.key.Lanebook, 1.5),
    ...targetRows("Run ÷ JupyterLab's", ratio("run"), 0.75),
    ...targetRows("200,000 lines, ms", figures.flood.Lanebook, 1000),
    ...targetRows("200,000 lines, longest task", figures.floodTask.Lanebook, 100),
    ...targetRows("200,000 lines, lost from the log", lost, 0),
  ]);
}
