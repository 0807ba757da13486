import { createProject } from "@lanebook/testing";
import { openNotebook } from "@lanebook/testing/browser";
import { expect, test } from "vitest";
import { clickAt, fileBecomes, keys } from "./writing.ts";

const text = (one = "One", code = "echo hi", two = "Two") =>
  `${one}\n\n:::shell{#a}\n\n\`\`\`bash\n${code}\n\`\`\`\n\n:::\n\n${two}\n`;

async function open(source = text()) {
  const project = createProject({ "docs/a.md": source });
  const notebook = await openNotebook(project, "docs/a.md");
  return { project, ...notebook, becomes: (after) => fileBecomes(project, "docs/a.md", after) };
}

test.each(["loaded", "still loading"])("text boxes take text without a click, with the editors %s", async (state) => {
  const { page, cell, becomes } = await open();
  const prose = page.locator("[data-prose]");
  async function type(act: () => Promise<void>, after: string) {
    let letThrough = () => {};
    if (state !== "loaded") {
      const held = new Promise<void>((resolve) => (letThrough = resolve));
      await page.route("**/assets/{editing,ProseEditor}-*.js", (route) => held.then(() => route.continue()));
      await page.reload({ waitUntil: "commit" });
    }
    await act();
    letThrough();
    await becomes(after);
    await page.unrouteAll();
  }
  await type(() => cell("a").getByRole("textbox").fill("ls"), text("One", "ls"));
  await type(() => prose.first().locator("[contenteditable=true]").fill("Uno"), text("Uno", "ls"));
  await type(() => prose.last().pressSequentially(" add"), text("Uno", "ls", "Two add"));
  const doubleClick = () => page.getByText("Uno").dblclick({ position: { x: 8, y: 8 } });
  await type(() => doubleClick().then(() => keys(page, "Eins")), text("Eins", "ls", "Two add"));
  await type(
    () =>
      cell("a")
        .click()
        .then(() => keys(page, " -a")),
    text("Eins", "ls -a", "Two add"),
  );
});

test("Tab passes through text and code without changing them, and typing starts where it stops", async () => {
  const { page, button, becomes } = await open(text("- One\n- More"));
  const focused = () => page.evaluate(() => document.activeElement!.ariaLabel ?? document.activeElement!.textContent);
  await page.getByText("Two").waitFor();
  await page.locator("[data-prose] [contenteditable]").first().focus();
  await page.locator("[data-lexical-editor]").waitFor();
  await page.locator("[data-cell-id=a] .static-code").focus();
  await page.locator(".cm-focused").waitFor();

  await button("Add Shell cell").focus();
  for (const next of ["Text", "Shell a", "Cell actions", "Options", "Run cell", "Text"]) {
    await keys(page, "{Shift+Tab}");
    expect(await focused()).toBe(next);
  }
  await keys(page, "{Tab}{Tab}{Tab}{Tab}{End} dd{Home}{Tab}");
  await becomes(text("- One\n- More", "  echo hi dd"));
});

test("the mouse selects across blocks, and the keys that follow change no text", async () => {
  const { page } = await open();
  const [from, to] = [(await page.getByText("One").boundingBox())!, (await page.getByText("Two").boundingBox())!];
  await page.mouse.move(from.x + 1, from.y + 10);
  await page.mouse.down();
  await page.mouse.move(to.x + 200, to.y + 10, { steps: 3 });
  await page.mouse.up();
  expect(await page.evaluate(() => String(getSelection()))).toMatch(/^One.*echo hi.*Two/s);
  await keys(page, "q");
  expect(await page.locator("[data-prose]").allTextContents()).toEqual(["One", "Two"]);
  await page.getByText("Two").click();
  await page.locator("[contenteditable=true]", { hasText: "One" }).waitFor();
});

test("a pasted or dropped image is saved beside the document and shown there", async () => {
  const { project, page, becomes } = await open(text("One\n\nMore"));
  const svg = (width) => `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="7"/>`;
  const carrying = (name, content) =>
    page.evaluateHandle(
      ([name, content]) => {
        const data = new DataTransfer();
        data.items.add(new File([content!], name!));
        return data;
      },
      [name, content],
    );
  const paste = async (name, content) =>
    (await carrying(name, content)).evaluate((clipboardData) =>
      document.activeElement!.dispatchEvent(
        new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }),
      ),
    );
  project.write("docs/a-image.svg", "theirs");

  await clickAt(page, "Two|");
  await page.locator("[data-lexical-editor]").waitFor();
  await keys(page, "{Enter}");
  await paste("image.svg", svg(7));
  const two = "Two\n\n![a image 2](a-image-2.svg)";
  await becomes(text("One\n\nMore", undefined, two));
  await expect.poll(() => page.locator("[data-prose] img").evaluate((image) => image.naturalWidth)).toBe(7);
  expect(project.read("docs/a-image.svg")).toBe("theirs");

  const { y, height } = (await page.getByText("One").boundingBox())!;
  const drop = { dataTransfer: await carrying("Our plan.svg", svg(9)), clientY: y + height - 1 };
  await page.getByText("One").dispatchEvent("drop", drop);
  await becomes(text("One\n\n![Our plan](Our-plan.svg)\n\nMore", undefined, two));
  expect(project.read("docs/Our-plan.svg")).toBe(svg(9));

  await paste("notes.pdf", "%PDF");
  await page.getByText("notes.pdf is not a PNG").waitFor();
});

test("a click far down a long script leaves the page where it is, and its tabs are carried on", async () => {
  const lines = Array.from({ length: 120 }, (_, n) => `\tline${n}`).join("\n");
  const { page, becomes } = await open(text("One", lines));
  const scroller = page.locator(".blocks-view");
  await page.getByText("line119").waitFor();
  await scroller.evaluate((element) => element.scrollTo(0, 1500));
  await page.mouse.click(900, 400);
  await keys(page, "{Enter}");
  await page.locator(".cm-line", { hasText: /^\t$/ }).waitFor();
  const above = (await page.locator(".cm-line").allTextContents()).findLast((_, at, all) => all[at + 1] === "\t");
  await becomes(text("One", lines.replace(`${above}\n`, `${above}\n\t\n`)));
  expect(await scroller.evaluate((element) => element.scrollTop)).toBe(1500);
});

test.each(["a click", "a script's selection"])("%s far down a long text leaves the page where it is", async (way) => {
  const lines = Array.from({ length: 80 }, (_, n) => `Line ${n}.`).join("\n\n");
  const { page, becomes } = await open(text("One", "ls", lines));
  const line = page.locator("p", { hasText: "Line 70." });
  await line.evaluate((element) => element.scrollIntoView({ block: "center" }));
  await page.evaluate(() => document.fonts.ready);
  const before = await line.boundingBox();
  if (way === "a click") await line.click();
  else await line.evaluate((element) => getSelection()!.collapse(element, 1));
  await keys(page, "!");
  await becomes(text("One", "ls", lines.replace("70.", "70.!")));
  expect(await line.boundingBox()).toEqual(before);
});
