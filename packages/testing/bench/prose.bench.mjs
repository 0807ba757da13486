// Typing in the middle of one long run of prose. CPU time is the page's main thread, so a busy machine changes it little.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchChromium } from "../src/browser/chromium.ts";
import { printTable } from "./measure.mjs";
import { lanebook } from "./notebook/apps.mjs";
import { installProbes, keyToPaint, settle } from "./notebook/probes.mjs";

const lines = (count, line, between = "\n") =>
  Array.from({ length: count }, (_, n) => line(n === count >> 1 ? "Middle" : n)).join(between);
const paragraphs = (count) =>
  lines(count, (n) => `${n} says that **one** thing follows [another](a.md), as \`make\` would have it.`, "\n\n");

const DOCUMENTS = {
  "10 paragraphs": paragraphs(10),
  "300 paragraphs": paragraphs(300),
  "3,000 paragraphs": paragraphs(3000),
  "A list of 500 items": lines(500, (n) => `- ${n} is an item with *some* words`),
  "A table of 200 rows": `| a | b |\n| - | - |\n${lines(200, (n) => `| ${n} | \`value\` |`)}`,
};

export default async function measure({ folder, chosen }) {
  const app = lanebook(folder);
  const [browser, server] = await Promise.all([launchChromium(), app.start()]);
  const rows = [];
  try {
    for (const [title, text] of Object.entries(DOCUMENTS).filter(([title]) => chosen(title))) {
      writeFileSync(join(folder, `${rows.length}.md`), `${text}\n`);
      const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
      page.setDefaultTimeout(120_000);
      await page.addInitScript(installProbes);
      const devtools = await page.context().newCDPSession(page);
      await devtools.send("Performance.enable");
      const cpuMs = async () =>
        (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime").value * 1000;

      await page.goto(app.address(server, rows.length));
      const middle = page.getByText("Middle");
      await middle.evaluate((element) => element.scrollIntoView({ block: "center" }));
      await settle(page);
      const opened = await cpuMs();
      await middle.click({ position: { x: 20, y: 10 } });
      await page.locator("[data-lexical-editor]").waitFor();
      const clicked = await cpuMs();
      const p95 = await keyToPaint(page);
      const perKey = ((await cpuMs()) - clicked) / (await page.evaluate(() => probes.keys.length));
      rows.push([title, ...[opened, clicked - opened, perKey, p95].map((ms) => ms.toFixed(0))]);
      await page.close();
    }
  } finally {
    await Promise.all([browser.close(), server.stop()]);
  }
  printTable([["Prose", "Open, CPU ms", "Click, CPU ms", "Key, CPU ms", "Key to paint, p95 ms"], ...rows]);
}
