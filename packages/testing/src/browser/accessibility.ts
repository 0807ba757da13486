import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect } from "vitest";

/** The rules whose outcome depends on the theme. */
const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

/** Fails the test, without ending it, on each serious or critical violation in either theme. */
export async function expectAccessible(page: Page, name: string): Promise<void> {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    // Half-way through a fade, any text has too little contrast.
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const violations = await page.evaluate(
      async (runOnly) => {
        const { violations } = await (window as any).axe.run({ runOnly, resultTypes: ["violations"] });
        return (violations as axe.Result[])
          .filter(({ impact }) => impact === "serious" || impact === "critical")
          .flatMap(({ id, nodes }) =>
            nodes.map(
              ({ html, failureSummary }) =>
                `${id}: ${html.slice(0, 160)} ${failureSummary?.replace(/\s+/g, " ").slice(22, 220)}`,
            ),
          );
      },
      colorScheme === "dark" ? COLOUR_RULES : undefined,
    );
    expect.soft(violations, `${name}, in the ${colorScheme} theme`).toEqual([]);
  }
  await page.emulateMedia({ reducedMotion: null });
}
