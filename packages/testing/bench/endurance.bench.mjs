// The notebook under a long day's use: many runs, a huge log and a huge list. The kernel's memory is its resident
// size, and the tab's is its heap after a collection.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchChromium } from "../src/browser/chromium.ts";
import { printTable, targetRows } from "./measure.mjs";
import { lanebook } from "./notebook/apps.mjs";
import { installProbes, settle } from "./notebook/probes.mjs";

const MB = 1024 * 1024;
const shell = (head, code) => `:::shell{#${head}}\n\n\`\`\`bash\n${code}\n\`\`\`\n\n:::\n\n`;
const kernelMb = ({ pid }) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

async function tabMb(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("HeapProfiler.collectGarbage");
  const { usedSize } = await session.send("Runtime.getHeapUsage");
  await session.detach();
  return usedSize / MB;
}

const takeLongestTask = (page) =>
  page.evaluate(() => Math.max(0, ...probes.tasks.splice(0).map((task) => task.duration)));

async function runAll(page, ending) {
  await page.getByRole("button", { name: "Run all" }).click();
  await page.locator("[data-cell-output]").filter({ hasText: ending }).first().waitFor();
  await page.locator("[data-run-status=succeeded]").waitFor();
}

/** Scrolls from top to bottom in 120 frames, and gives the 95th percentile of their times. */
function scrollThrough(scroller) {
  return scroller.evaluate(async (element) => {
    const times = [];
    for (let step = 0, last = performance.now(); step <= 120; step++) {
      element.scrollTop = (element.scrollHeight * step) / 120;
      await new Promise(requestAnimationFrame);
      times.push(-last + (last = performance.now()));
    }
    return times.sort((a, b) => a - b)[114];
  });
}

async function manyRuns(page, server) {
  const taken = {};
  for (let run = 1; run <= 200; run++) {
    await runAll(page, `run ${run}.`);
    if (run !== 20 && run !== 200) continue;
    await settle(page);
    await settle(page);
    taken[run] = { kernel: kernelMb(server), tab: await tabMb(page) };
  }
  const { 20: early, 200: late } = taken;
  return {
    figures: Object.entries(taken).flatMap(([runs, { kernel, tab }]) => [
      [`Kernel after ${runs} runs, MB`, kernel],
      [`Tab after ${runs} runs, MB`, tab],
    ]),
    targets: [
      ...targetRows("Kernel after 200 runs ÷ after 20", late.kernel / early.kernel, 1.2),
      ...targetRows("Tab after 200 runs ÷ after 20", late.tab / early.tab, 1.2),
    ],
  };
}

async function hugeLog(page, server) {
  let peak = 0;
  const sampler = setInterval(() => (peak = Math.max(peak, kernelMb(server))), 100);
  try {
    const started = performance.now();
    await runAll(page, "the end");
    const shown = performance.now();
    await page.getByRole("log").hover();
    await page.getByRole("button", { name: "Search the output" }).click();
    await page.keyboard.insertText("the end");
    await page.getByText("1 of 1").waitFor();
    const found = performance.now();
    const frame = await scrollThrough(page.getByRole("log"));
    return {
      figures: [
        ["200 MB log: click to its last line, ms", shown - started],
        ["200 MB log: search, ms", found - shown],
        ["200 MB log: frame while scrolling, p95 ms", frame],
        ["200 MB log: kernel's peak, MB", peak],
        ["200 MB log: tab, MB", await tabMb(page)],
      ],
      targets: targetRows("200 MB log, longest task", await takeLongestTask(page), 100),
    };
  } finally {
    clearInterval(sampler);
  }
}

async function hugeList(page, server) {
  const started = performance.now();
  await runAll(page, "10,000 succeeded");
  const ran = performance.now();
  const whileRunning = await takeLongestTask(page);
  await page.reload();
  await page.getByText("10,000 succeeded").waitFor();
  const reloaded = performance.now();
  await settle(page);
  return {
    figures: [
      ["10,000 items: run, ms", ran - started],
      ["10,000 items: reload to the table, ms", reloaded - ran],
      ["10,000 items: longest task in the reload, ms", await takeLongestTask(page)],
      ["10,000 items: frame while scrolling, p95 ms", await scrollThrough(page.getByRole("rowgroup"))],
      ["10,000 items: kernel, MB", kernelMb(server)],
      ["10,000 items: tab, MB", await tabMb(page)],
    ],
    targets: targetRows("10,000 items, longest task while they run", whileRunning, 100),
  };
}

const CASES = {
  "200 runs": [manyRuns, shell("a", "seq 1000") + shell("b", 'echo >> runs; echo "run $(($(wc -l < runs)))."')],
  "200 MB log": [hugeLog, shell("a", "seq -f '%099.0f' 2100000; echo the' 'end")],
  "10,000 items": [
    hugeList,
    `${shell("list", "seq 10000")}::::each{#all over=list.lines}\n\n${shell("one", 'echo "$item"')}::::\n`,
  ],
};

export default async function measure({ folder, chosen }) {
  const browser = await launchChromium();
  const project = join(folder, "project");
  mkdirSync(project);
  const app = lanebook(project);
  const results = [];
  try {
    for (const [title, [work, source]] of Object.entries(CASES).filter(([name]) => chosen(name))) {
      writeFileSync(join(project, `${title}.md`), source);
      const server = await app.start();
      const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
      page.setDefaultTimeout(300_000);
      await page.addInitScript(installProbes);
      await page.goto(app.address(server, title));
      await settle(page);
      await takeLongestTask(page);
      results.push(await work(page, server).finally(() => Promise.all([page.close(), server.stop()])));
    }
  } finally {
    await browser.close();
  }
  if (results.length === 0) return;
  printTable([
    ["", "Lanebook"],
    ...results.flatMap(({ figures }) => figures.map(([title, n]) => [title, n.toFixed(1)])),
  ]);
  printTable([["Target", "Figure", "Limit", ""], ...results.flatMap(({ targets }) => targets)]);
}
