import { createProject } from "@lanebook/testing";
import { openNotebook } from "@lanebook/testing/browser";
import { expect, test } from "vitest";
import { keys } from "./writing.ts";

const F = "```";
const script = (head, code) => `:::shell${head}\n\n${F}bash\n${code}\n${F}\n\n:::`;
const doc = (...blocks) => `${blocks.join("\n\n")}\n`;
const [A, B, C] = ["a", "b", "c"].map((id) => script(`{#${id}}`, `echo ${id}`));

async function open(source, options?) {
  const project = createProject({ "p.md": source });
  const notebook = await openNotebook(project, "p.md", options);
  const { page, cell } = notebook;
  await page.locator("[data-cell-id]").first().waitFor();
  return {
    ...notebook,
    project,
    select: (id, click?) => cell(id).locator(".kind-badge").first().click(click),
    async edit(id) {
      await cell(id).locator(".cell-body").click();
      await cell(id).locator(".cm-focused").waitFor();
    },
    async press(keys) {
      for (const key of keys.split(" ")) await page.keyboard.press(key);
    },
    async holds(expected) {
      await page.keyboard.press("Control+s");
      await expect.poll(() => project.read("p.md"), { timeout: 10_000, interval: 20 }).toBe(expected);
    },
  };
}

test("Jupyter's keys insert, delete, move, copy and undo", async () => {
  const { page, select, press, holds, edit } = await open(doc(A, "::::parallel{#p}", B, "::::", C));
  await edit("a");
  await press("Escape b Enter");
  await page.keyboard.type("ls");
  await press("Escape t");
  await page.keyboard.type("List the files");
  const list = script("[List the files]{#list-the-files}", "ls");
  await holds(doc(A, list, "::::parallel{#p}", B, "::::", C));

  await press("Escape Alt+ArrowDown Alt+ArrowDown");
  await holds(doc(A, "::::parallel{#p}", B, list, "::::", C));
  await press("d d z z z");
  await holds(doc(A, list, "::::parallel{#p}", B, "::::", C));

  await select("a");
  await press("Shift+J x j j v");
  await holds(doc("::::parallel{#p}", B, "::::", C, A, list));
  await select("c");
  await select("b", { modifiers: ["Shift"] });
  await press("Delete");
  await holds(doc(A, list));
});

test("cells are dragged into a container, and travel through the clipboard as markdown", async () => {
  const permissions = ["clipboard-read", "clipboard-write"];
  const { page, cell, select, press, holds } = await open(doc(A, ":::group{#g}\n:::", C), { permissions });
  await cell("a")
    .locator(".cell-grip")
    .dragTo(page.getByRole("button", { name: "Add a cell inside" }));
  await holds(doc("::::group{#g}", A, "::::", C));
  await select("c");
  await press("Control+c");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(doc(C));
  await press("Control+v");
  await holds(doc("::::group{#g}", A, "::::", C, C.replace("#c", "#c-2")));
});

test("references are completed, checked as they are typed, show their values and follow a rename", async () => {
  const { page, cell, edit, press, holds, reaches } = await open(doc(A, ":::ai{#ask}\nRead\n:::"));
  await edit("ask");
  await page.keyboard.type(" ${");
  await page.getByRole("option", { name: "a.output" }).click();
  await page.keyboard.type(" ${z.log}");
  await cell("ask").locator(".cm-lintRange-error").waitFor();
  await expect.poll(() => cell("ask").getByLabel("Problems").textContent()).toContain("z");
  await press("Backspace ".repeat(9).trim());
  await page.getByText("No problems").waitFor();

  await cell("a").getByRole("button", { name: "Run cell" }).click();
  await reaches("a", "succeeded");
  const reference = cell("ask").locator(".reference");
  await reference.hover();
  expect(await page.getByRole("tooltip").locator("pre").textContent()).toBe("a");
  expect((await page.getByRole("tooltip").boundingBox()).x).toBeCloseTo((await reference.boundingBox()).x, 0);

  await cell("a").getByTitle("Rename").click();
  await page.keyboard.type("first\n");
  await holds(doc(A.replace("#a", "#first"), ":::ai{#ask}\nRead ${first.output}\n:::"));
});

test("forms write options and frontmatter, and show what is wrong with a value", async () => {
  const { page, select, press, holds } = await open(doc("---\nname:   mine # kept\n---", A));
  await select("a");
  await press("o");
  await page.getByLabel("retry", { exact: true }).fill("lots");
  await press("Enter");
  await page.getByRole("alert").filter({ hasText: "lots" }).waitFor();
  await page.getByLabel("retry", { exact: true }).fill("2");
  await page.getByLabel("allow-failure").check();
  await page.getByLabel("timeout").fill("5m");
  await press("Escape Control+k");
  await page.keyboard.type("budget\n");
  await page.getByLabel("Budget").fill("3");
  await page.getByRole("button", { name: "Add input" }).click();
  await press("t i c k e t Tab");
  await page.keyboard.type("Issue number");
  await page.getByRole("button", { name: "Add variable" }).click();
  await press("V Tab 1 . 1 0");
  await page.getByRole("button", { name: "Done" }).click();
  await holds(
    doc(
      "---\nname:   mine # kept\nbudget: 3\ninputs:\n  ticket: { description: Issue number }\nvariables:\n  V: 1.10\n---",
      A.replace("#a", "#a retry=2 allow-failure timeout=5m"),
    ),
  );
});

test("the Source view and the cells share one file and one undo stack, and keep CRLF and a BOM", async () => {
  const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const { page, edit, press, holds } = await open(windows(doc(A, B)));
  await edit("a");
  await press("ArrowDown End");
  await page.keyboard.type("\npwd");
  await page.getByRole("button", { name: "Source" }).click();
  await page.locator(".source-view .cm-focused").waitFor();
  await page.keyboard.type("Notes\n\n");
  await holds(windows(doc(A, "Notes", script("{#b}", "echo b\npwd"))));
  await press("Control+z ".repeat(8).trim());
  await holds(windows(doc(A, B)));
});

test("in a long document, typing that is not parsed yet is neither lost nor reordered", async () => {
  const rest = Array.from({ length: 1000 }, (_, n) => script(`{#s${n}}`, `echo ${n}`));
  const { page, project, cell, edit, press, holds } = await open(doc(A, ...rest));
  await edit("a");
  await page.keyboard.type(" one");
  await press("Control+z Control+Shift+z");
  await page.keyboard.type(" two");
  await holds(doc(script("{#a}", "echo a one two"), ...rest));
  project.write("p.md", doc(script("{#a}", "echo a one two"), ...rest, C));
  await page.keyboard.type(" three");
  await press("Control+k");
  await page.keyboard.type("s999\n");
  await expect.poll(() => cell("s999").evaluate((element) => element === document.activeElement)).toBe(true);
  await holds(doc(script("{#a}", "echo a one two three"), ...rest, C));
});

test.each([
  [1, "\n"],
  [2, "\r\n"],
])("random edits and then undo restore the file exactly (seed %i)", async (seed, ending) => {
  const source = doc(
    "\uFEFF---\nname:  odd\n---\nTitle\n=====",
    "* one  \n* 語",
    `:::Shell [Tight] { #a  retry='1' }\n~~~sh\n\techo a\n~~~\n:::\n::git{action=push}`,
    "::::loop{#l max=2}\nInside.\n:::ai\n${a.output}\n:::\n::::",
    "| a |\n|---|\n| 1 |",
    B,
  )
    .trimEnd()
    .replaceAll("\n", ending);
  const { page, project, edit, press, holds } = await open(source);
  const moves = ["j", "j", "k", "a", "b", "d d", "Control+d", "Alt+ArrowUp", "Alt+ArrowDown", "c j v", "Shift+J", "z"];
  const typing = ["Enter x Escape", "Enter Enter : : : Escape", "Enter Backspace Escape", "t y Escape"];
  const actions = [...moves, ...typing, ...typing];
  let state = seed;
  await edit("a");
  await press("Escape");
  const random = () => (state = (state * 48_271) % 2_147_483_647);
  for (let step = 0; step < 30; step++) {
    const keys = actions[random() % actions.length].split(" ");
    await press(keys[0]);
    if (keys[0] === "Enter") await page.locator("[contenteditable=true]:focus, input:focus").waitFor();
    if (keys.length > 1) await press(keys.slice(1).join(" "));
  }
  await press("Control+s");
  await expect.poll(() => project.read("p.md"), { timeout: 10_000 }).not.toBe(source);
  await press("Control+z ".repeat(60).trim());
  await holds(source);
});

test("keys pressed while the editors are still loading take effect in order", async () => {
  const project = createProject({ "p.md": `Some prose.\n\n${script("{#a}", "echo old")}\n` });
  const { page, context, shows } = await openNotebook(project, "p.md");
  let load;
  const loaded = new Promise((resolve) => (load = resolve));
  await context.route(/assets\/(?!index).*\.js/, (route) => loaded.then(() => route.continue()));
  await page.reload();
  await page.getByText("Some prose.").click();
  await keys(page, "{Home}Q {End}{Backspace} **字**{Escape}j{Enter}{Control+a}echo new{Control+Enter}");
  load();
  await shows("a", "new");
  expect(project.read("p.md")).toBe(`Q Some prose **字**\n\n${script("{#a}", "echo new")}\n`);
});
