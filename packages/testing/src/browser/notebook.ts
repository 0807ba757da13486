import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Browser, BrowserContext, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import type { Project } from "../project.ts";
import { expectAccessible } from "./accessibility.ts";
import { launchChromium } from "./chromium.ts";
import { startKernel, type TestKernel } from "./kernel.ts";

const PATIENCE_MS = 20_000;

/** Chromium logs these by itself for any refusal, and while a kernel is down. */
const NETWORK_NOISE =
  /status of 4\d\d|net::ERR_(CONNECTION|SOCKET_NOT_CONNECTED|EMPTY_RESPONSE|CONTENT_LENGTH|INCOMPLETE_CHUNKED)|WebSocket connection to/;

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

export interface Notebook {
  page: Page;
  /** For more tabs, which are watched as `page` is. */
  context: BrowserContext;
  kernel: TestKernel;
  /** Console errors, uncaught errors, CSP violations and requests to other hosts. Any that is left fails the test. */
  problems: string[];
  cell(id: string): Locator;
  /** Waits until the cell has that `data-status`. */
  reaches(id: string, status: string): Promise<void>;
  /** Waits until the cell's own output holds that text. */
  shows(id: string, text: string | RegExp): Promise<void>;
  /** The one button with exactly that name, in the page or in one cell. */
  button(name: string, cellId?: string): Locator;
  /** With `SCREENSHOTS=FOLDER`, saves the page in both themes at two widths. With `AXE=1`, has axe check it. */
  screenshot(name: string): Promise<void>;
}

/** Starts a kernel and opens `file` in a fresh profile of the test file's one Chromium. Both end with the test. */
export async function openNotebook(
  project: Project,
  file?: string,
  options?: BrowserContextOptions,
): Promise<Notebook> {
  browser ??= launchChromium();
  const [kernel, chromium] = await Promise.all([startKernel(project, file), browser]);
  const context = await chromium.newContext({ viewport: { width: 1280, height: 900 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const problems = collectProblems(context);
  onTestFinished(async () => {
    const found = [...problems];
    await context.close();
    expect(found, "problems in the browser").toEqual([]);
  });

  const page = await context.newPage();
  await page.goto(kernel.url);
  const cell = (id: string): Locator => page.locator(`[data-cell-id=${JSON.stringify(id)}]`);
  return {
    page,
    context,
    kernel,
    problems,
    cell,
    reaches: (id, status) =>
      expect.poll(() => cell(id).getAttribute("data-status"), { timeout: PATIENCE_MS, interval: 20 }).toBe(status),
    shows: (id, text) => cell(id).locator("> [data-cell-output]").filter({ hasText: text }).waitFor(),
    button: (name, id) => (id === undefined ? page : cell(id)).getByRole("button", { name, exact: true }),
    screenshot: (name) => screenshot(page, name),
  };
}

/** Chromium reports a CSP violation as a console error. */
function collectProblems(context: BrowserContext): string[] {
  const problems: string[] = [];
  context.on("console", (message) => {
    if (message.type() === "error" && !NETWORK_NOISE.test(message.text())) problems.push(message.text());
  });
  context.on("weberror", (error) => problems.push(error.error().stack ?? error.error().message));
  context.on("request", (request) => {
    if (!/^(http:\/\/127\.0\.0\.1:|data:|blob:)/.test(request.url())) problems.push(`Requested ${request.url()}`);
  });
  return problems;
}

async function screenshot(page: Page, name: string): Promise<void> {
  if (process.env.AXE) await expectAccessible(page, name);
  const folder = process.env.SCREENSHOTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  const viewport = page.viewportSize()!;
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    for (const width of [800, 1280]) {
      await page.setViewportSize({ ...viewport, width });
      await page.screenshot({ path: join(folder, `${name}-${colorScheme}-${width}.png`), animations: "disabled" });
    }
  }
  await page.setViewportSize(viewport);
}
