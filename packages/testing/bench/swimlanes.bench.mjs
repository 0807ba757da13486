// Large graphs in a headless Chromium with no GPU, each time in a fresh profile, and from the command line.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchChromium } from "../src/browser/chromium.ts";
import { BIN, cleanEnvironment, interleave, median, printTable, targetRows, timeCommand } from "./measure.mjs";
import { serve } from "./notebook/apps.mjs";
import { installProbes, settle } from "./notebook/probes.mjs";
import { stagedPipeline, widePipeline, writeSession } from "./swimlanes/inputs.mjs";

const DRAWN_MS = 1000;
/** One frame at 60 Hz, and the clock's jitter. */
const FRAME_MS = 17.5;
const FRAMES = 90;

/** In the page: resolves with the time of the first paint that holds a node of that view. */
function painted(view) {
  return new Promise((resolve) => {
    const look = () =>
      document.querySelector(`${view} [data-node-id]`)
        ? setTimeout(() => resolve(performance.now()))
        : requestAnimationFrame(look);
    requestAnimationFrame(look);
  });
}

/** Gives a function that tells the main thread's CPU time since this call, which a busy machine inflates far less. */
async function cpuClock(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const read = async () =>
    1000 * (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
  const before = await read();
  return async () => {
    const ms = (await read()) - before;
    await devtools.detach();
    return ms;
  };
}

async function clickToPaint(page, name, view) {
  const { x, y } = await page.locator(`:is(.top-bar, .graph-toolbar) button:text-is("${name}")`).boundingBox();
  const cpu = await cpuClock(page);
  await page.mouse.click(x + 10, y + 10);
  const drawn = (await page.evaluate(painted, view)) - (await page.evaluate(() => probes.clickedAt));
  return { drawn, drawCpu: await cpu() };
}

/** Scrolls by a step in each frame. Gives the mean time between frames, and the main thread's CPU time for one. */
async function pan(page, selector, [deltaX, deltaY]) {
  await settle(page);
  const cpu = await cpuClock(page);
  const ms = await page.locator(selector).evaluate(
    async (element, { frames, ...step }) => {
      const started = await new Promise(requestAnimationFrame);
      let now = started;
      for (let frame = 0; frame < frames; frame++) {
        element.dispatchEvent(new WheelEvent("wheel", { ...step, bubbles: true, cancelable: true }));
        element.scrollTop += step.deltaY;
        now = await new Promise(requestAnimationFrame);
      }
      return now - started;
    },
    { frames: FRAMES, deltaX, deltaY },
  );
  return { frame: ms / FRAMES, cpu: (await cpu()) / FRAMES };
}

export default async function measure({ folder, rounds = 3, chosen }) {
  writeFileSync(join(folder, "staged.md"), stagedPipeline(1000));
  writeFileSync(join(folder, "wide.md"), widePipeline(1000));
  const session = writeSession(folder, { lanes: 300, turns: 10_000 });
  const place = { cwd: folder, env: cleanEnvironment(folder) };
  const lanebook = (...args) => [process.execPath, BIN, ...args];
  const browser = await launchChromium();
  const { url, stop } = await serve(
    lanebook("trace", session, "--open", "--no-browser", "--port=0"),
    folder,
    place.env,
  );

  const inPanel = (file, step) => async (page) => {
    await page.goto(`${url.origin}/file/${file}${url.search}`);
    await page.locator("[data-cell-id=s0]").waitFor();
    await settle(page);
    return { ...(await clickToPaint(page, "Graph", ".flow")), ...(await pan(page, ".react-flow__pane", step)) };
  };
  const scenes = {
    "1,000 cells in stages, from the click": inPanel("staged.md", [0, 20]),
    "1,000 cells side by side, from the click": inPanel("wide.md", [20, 0]),
    async "300 lanes and 10,000 turns as a timeline, from the address"(page) {
      await page.goto(url.href, { waitUntil: "commit" });
      const drawn = await page.evaluate(painted, ".timeline");
      for (let step = 0; step < 2; step++) await page.getByRole("button", { name: "Zoom in" }).click();
      await page.locator(".timeline-tracks").evaluate((tracks) => (tracks.scrollTop = 2900));
      return { drawn, ...(await pan(page, ".timeline-tracks", [8, 7])) };
    },
    async "300 lanes and 10,000 turns as a flow, from the click"(page) {
      await page.goto(url.href);
      await page.evaluate(painted, ".timeline");
      await settle(page);
      return { ...(await clickToPaint(page, "Flow", ".flow")), ...(await pan(page, ".react-flow__pane", [0, 20])) };
    },
  };
  const targets = [["Swimlanes, ms", "Median", "Target", ""]];
  for (const [title, scene] of Object.entries(scenes).filter(([name]) => chosen(name))) {
    const samples = [];
    for (let round = 0; round < rounds; round++) {
      const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
      await page.addInitScript(installProbes);
      samples.push(await scene(page));
      await page.close();
    }
    const figure = (name) => median(samples.map((sample) => sample[name]));
    targets.push(
      ...targetRows(title, figure("drawn"), DRAWN_MS),
      ...targetRows("  its CPU time on the main thread", figure("drawCpu"), DRAWN_MS),
      ...targetRows("  a frame of a pan", figure("frame"), FRAME_MS),
      ...targetRows("  its CPU time on the main thread", figure("cpu"), FRAME_MS),
    );
  }
  await Promise.all([browser.close(), stop()]);

  const commands = Object.entries({
    "lanebook graph, 1,000 cells": lanebook("graph", "staged.md"),
    "lanebook trace, 300 lanes and 10,000 turns": lanebook("trace", session),
  }).filter(([title]) => chosen(title));
  const timed = commands.map(([title, command]) => [title, async () => (await timeCommand(command, place)).ms]);
  for (const [title, ms] of Object.entries(await interleave(Object.fromEntries(timed), rounds)))
    targets.push(...targetRows(title, ms, DRAWN_MS));
  printTable(targets);
}
