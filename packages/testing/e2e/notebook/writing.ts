import type { Project } from "@lanebook/testing";
import type { Page } from "playwright-core";
import { expect } from "vitest";

/** Clicks in prose where `|` stands in `spot`, which must lie within one stretch of text. */
export async function clickAt(page: Page, spot: string): Promise<void> {
  const [before, after = ""] = spot.split("|") as [string, string?];
  const point = await page.waitForFunction(
    ([before, after]) => {
      for (const prose of document.querySelectorAll("[data-prose] .markdown")) {
        const texts = document.createTreeWalker(prose, NodeFilter.SHOW_TEXT);
        for (let node; (node = texts.nextNode());) {
          const at = node.nodeValue!.indexOf(before! + after);
          if (at < 0) continue;
          node.parentElement!.scrollIntoView({ block: "center" });
          if (document.fonts.status === "loading") return undefined;
          const letter = new Range();
          const from = at + Math.max(0, before!.length - 1);
          letter.setStart(node, from);
          letter.setEnd(node, from + 1);
          const box = letter.getClientRects()[0]!;
          return { x: before ? box.right - 1 : box.left + 1, y: box.top + box.height / 2 };
        }
      }
      return undefined;
    },
    [before, after],
  );
  const { x, y } = (await point.jsonValue())!;
  await page.mouse.click(x, y);
}

/** Types text, pressing each `{Key}` in it. */
export async function keys(page: Page, script: string): Promise<void> {
  for (const [index, part] of script.split(/\{([A-Z][\w+]*)\}/).entries()) {
    await (index % 2 ? page.keyboard.press(part) : page.keyboard.type(part));
  }
}

/** Waits until the file holds exactly `text`. */
export function fileBecomes(project: Project, path: string, text: string): Promise<void> {
  return expect.poll(() => project.read(path), { timeout: 10_000, interval: 10 }).toBe(text);
}

export const saveState = (page: Page, state: string): Promise<void> =>
  page.locator(`[data-save-state=${state}]`).waitFor();

/** Shows another file without loading the page again. */
export async function showFile(page: Page, path: string): Promise<void> {
  await page.evaluate((path) => {
    history.pushState(null, "", `/file/${path}`);
    dispatchEvent(new PopStateEvent("popstate"));
  }, path);
  await page.locator(`.sidebar [aria-current][title=${JSON.stringify(path)}]`).waitFor({ state: "attached" });
  await saveState(page, "saved");
}
