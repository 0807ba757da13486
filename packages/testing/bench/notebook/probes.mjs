// What is measured in a page. Times run from the input event to the first task after the next frame is painted.
import { setTimeout as sleep } from "node:timers/promises";

const KEYS = "the quick brown fox jumps over the lazy dog and runs on ".repeat(2);
const KEY_INTERVAL_MS = 90;
const CLICK_AGAIN_MS = 500;
const QUIET_MS = 3000;

/** Runs in the page, before its own scripts. */
export function installProbes() {
  const afterPaint = (done) =>
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => done(performance.now());
      port2.postMessage(0);
    });
  const probes = (globalThis.probes = { keys: [], tasks: [], clickedAt: 0 });
  performance.setResourceTimingBufferSize(5000);
  addEventListener("keydown", ({ timeStamp }) => afterPaint((now) => probes.keys.push(now - timeStamp)), true);
  addEventListener("pointerdown", ({ timeStamp }) => (probes.clickedAt = timeStamp), true);
  new PerformanceObserver((list) => probes.tasks.push(...list.getEntries())).observe({ type: "longtask" });

  probes.watch = (selector, pattern) => {
    const shown = () =>
      new RegExp(pattern).exec(document.querySelector(selector)?.textContent.slice(-20_000) ?? "")?.[0];
    const before = shown();
    probes.shown = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if ([before, undefined].includes(shown())) return;
        observer.disconnect();
        afterPaint((now) => resolve(now - probes.clickedAt));
      });
      observer.observe(document.body, { subtree: true, childList: true, characterData: true });
    });
  };
}

/** Clicks into the first cell as soon as it is there, and waits until its editor has the keyboard. */
export async function editFirstCell(page, app) {
  const box = await page.waitForFunction((selector) => {
    const { x, y, width, height } = document.querySelector(selector)?.getBoundingClientRect() ?? {};
    const point = { x: x + width / 2, y: y + height / 3 };
    return width > 0 && document.elementFromPoint(point.x, point.y)?.closest(selector) && point;
  }, app.code);
  const { x, y } = await box.jsonValue();
  await page.mouse.click(x, y);
  const hasKeyboard = () => document.activeElement.matches(".cm-content");
  // A page that is still starting can drop the click. Clicking again is part of its time.
  await page.waitForFunction(hasKeyboard, undefined, { timeout: CLICK_AGAIN_MS }).catch(() => {
    console.error(`The first click on ${app.code} was lost`);
    return editFirstCell(page, app);
  });
}

export function scriptBytes(page) {
  return page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .filter(({ name }) => new URL(name).pathname.endsWith(".js"))
      .reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0),
  );
}

/** Waits until the page has stopped growing and has had no long task for a while: both apps draw cells when idle. */
export async function settle(page) {
  const activity = () => page.evaluate(() => `${document.getElementsByTagName("*").length} ${probes.tasks.length}`);
  for (let before, now = await activity(); now !== before; now = await activity()) {
    before = now;
    await sleep(QUIET_MS);
  }
}

/** The 95th percentile over a sentence typed at a brisk, even pace. */
export async function keyToPaint(page) {
  await page.evaluate(() => (probes.keys = []));
  for (const key of KEYS) await Promise.all([page.keyboard.press(key), sleep(KEY_INTERVAL_MS)]);
  const times = (await page.evaluate(() => probes.keys)).sort((a, b) => a - b);
  return times[Math.ceil(times.length * 0.95) - 1];
}

/** Runs the first cell, and waits until its output shows a new match of `pattern`, or for `patienceMs`. */
export async function runToPaint(page, app, pattern, patienceMs = 30_000) {
  await page.locator(app.idle).waitFor({ state: "attached" });
  await page.locator(app.code).first().click();
  await sleep(300);
  await page.evaluate((args) => probes.watch(...args), [app.output, pattern]);
  await app.run(page).click();
  const ms = await page.evaluate(
    (patience) => Promise.race([probes.shown, new Promise((resolve) => setTimeout(resolve, patience, NaN))]),
    patienceMs,
  );
  await sleep(300);
  const longestTask = await page.evaluate(() =>
    Math.max(
      0,
      ...probes.tasks.filter(({ startTime }) => startTime >= probes.clickedAt).map(({ duration }) => duration),
    ),
  );
  return { ms, longestTask };
}
