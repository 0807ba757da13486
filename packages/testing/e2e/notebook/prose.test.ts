import { createProject } from "@lanebook/testing";
import { openNotebook } from "@lanebook/testing/browser";
import { expect, test } from "vitest";
import { clickAt, fileBecomes, keys, showFile } from "./writing.ts";

const CELL = ":::shell{#a}\n\n```bash\necho hi\n```\n\n:::";

/** A file, where to click, what to type, and the file after. */
type Case = [before: string, spot: string, script: string, after: string];

/** One page serves every case of a test. */
async function play(cases: Case[], act = keys) {
  const project = createProject(Object.fromEntries(cases.map(([before], index) => [`${index}.md`, before])));
  const { page } = await openNotebook(project, "0.md");
  for (const [index, [, spot, script, after]] of cases.entries()) {
    await showFile(page, `${index}.md`);
    await clickAt(page, spot);
    await page.locator("[data-prose] [data-lexical-editor]").waitFor();
    await act(page, script);
    await page.keyboard.press("Control+s");
    await fileBecomes(project, `${index}.md`, after);
  }
}

test("markdown typed as markdown is saved as it was typed", async () => {
  await play([
    [
      "a\n",
      "a|",
      "{Enter}## Plan{Enter}A **b** *c* `d*e*` ~~f~~ [g](h.md) i",
      "a\n\n## Plan\n\nA **b** *c* `d*e*` ~~f~~ [g](h.md) i\n",
    ],
    ["a\n", "a|", "{Enter}- b{Enter}{Tab}c{Enter}{Enter}d{Enter}{Enter}e", "a\n\n- b\n  - c\n- d\n\ne\n"],
    [
      "a\n",
      "a|",
      "{Enter}1. b{Enter}c{Enter}{Enter}> d{Enter}{Enter}---{Enter}e",
      "a\n\n1. b\n2. c\n\n> d\n\n***\n\ne\n",
    ],
    ["a\n", "a|", "{Enter}- [ ] b{Enter}c", "a\n\n- [ ] b\n- [ ] c\n"],
    ["a\n", "a|", "{Enter}```sh{Enter}ls *{Enter}# b{Enter}```{Enter}c", "a\n\n```sh\nls *\n# b\n```\n\nc\n"],
    ["a\n", "a|", "{Enter}|b|c|{Enter}1{Tab}2{Enter}{Enter}d", "a\n\n| b | c |\n| --- | --- |\n| 1 | 2 |\n\nd\n"],
    [
      "a\n",
      "a|",
      "{Enter}-5 * 2 in my_file, https://a.test/b_c ![d](e.png) f",
      "a\n\n-5 * 2 in my_file, https://a.test/b_c ![d](e.png) f\n",
    ],
  ]);
});

test("changes of structure keep the file's own habits", async () => {
  await play([
    ["* one\r\n* two\r\n", "one|", "{Enter}new", "* one\r\n* new\r\n* two\r\n"],
    [
      "1. one\n\n   ```\n   x\n   ```\n\n2. two\n",
      "x|",
      "{Enter}y",
      "1. one\n\n   ```\n   x\n   y\n   ```\n\n2. two\n",
    ],
    ["one __b__\nc\n\ntwo _d_\n", "|two", "{Backspace} ", "one __b__\nc two _d_\n"],
    ["Title\n=====\n\n- one\n- two\n- three\n", "|two", "{Backspace}", "Title\n=====\n\n- one\n\ntwo\n\n- three\n"],
    ["## one\n", "|one", "{Backspace}", "one\n"],
    ["one two\n", "one |", "{Shift+End}{Control+b}", "one **two**\n"],
    ["one two\n", "one |", "{Shift+End}{Control+Shift+K}b.md{Enter}!", "one [two](b.md)!\n"],
    [
      "| a | b |\n|---|---|\n| one | two |\n",
      "on|e",
      "{Shift+ArrowRight}{Shift+ArrowRight}{Shift+ArrowRight}{Delete}",
      "| a | b |\n|---|---|\n| on | wo |\n",
    ],
    ["one\n\n- a\n\n| b |\n|---|\n| c |\n", "one|", "{Control+a}x", "x\n"],
    ["<div>\n  one\n</div>\n\n[a]: b\n", "one|", "s", "<div>\n  ones\n</div>\n\n[a]: b\n"],
    ["one  \ntwo\n", "two|", " three{Control+z}{Control+Shift+z}!", "one  \ntwo three!\n"],
  ]);
});

test("typed prose never becomes a cell or swallows one", async () => {
  await play([
    [`one\n\n${CELL}\n`, "one|", "{Enter}:::shell", `one\n\n\\:::shell\n\n${CELL}\n`],
    [`one\n\n${CELL}\n`, "one|", "{Enter}<!-- a", `one\n\n\\<!-- a\n\n${CELL}\n`],
    [`one\n\n${CELL}\n`, "one|", "{Enter}```", `one\n\n\\\`\`\`\n\n${CELL}\n`],
    [`<!-- one -->\n\n${CELL}\n`, "-->|", "{Backspace}", `\\<!-- one --\n\n${CELL}\n`],
    [
      `one\n\n${CELL}\n\ntwo\n`,
      "one|",
      "{ArrowDown}x{ArrowDown}y",
      `one\n\n${CELL.replace("echo", "xecho")}\n\nytwo\n`,
    ],
  ]);
});

test("pasted markdown keeps its spelling, and pasted HTML becomes markdown", async () => {
  const paste = async (page, text) => {
    await page.evaluate((text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData(text.startsWith("<h") ? "text/html" : "text/plain", text);
      document.activeElement!.dispatchEvent(
        new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }),
      );
    }, text);
    if (text.startsWith("<h")) await page.getByRole("heading", { name: "T", exact: true }).waitFor();
  };
  await play(
    [
      ["one two\n", "one |", "__a__ ", "one __a__ two\n"],
      ["one two\n", "one|", " a", "one a two\n"],
      ["one two\n", "one|", "# A\n\n* b\n  c", "one\n\n# A\n\n* b\n  c\n\ntwo\n"],
      ["- one\n", "one|", "```\na\n```", "- one\n\n  ```\n  a\n  ```\n"],
      ["one\n", "one|", CELL, `one\n\n${CELL}\n`],
      [`one\n\n${CELL}\n`, "one|", "~~~\na", `one\n\n\\~~~\\\na\n\n${CELL}\n`],
      [
        "one\n",
        "one|",
        '<h2>T</h2><ul><li><b>a</b> <a href="https://a.test">b</a></li></ul><script>1</script>',
        "one\n\n## T\n\n- **a** [b](https://a.test)\n",
      ],
    ],
    paste,
  );
});

test("composed text is saved once it is chosen", async () => {
  await play([["你好**世界**\n", "你|", "", "你日本好**世界**\n"]], async (page) => {
    const devtools = await page.context().newCDPSession(page);
    for (const text of ["に", "にほん"]) {
      await devtools.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    }
    await devtools.send("Input.insertText", { text: "日本" });
  });
});

const SAMPLE = `# Release

Ship **only** from _main_, with \`npm publish\` and the [checklist](docs/list.md). A long line follows, so that the
paragraph wraps in a narrow window and ~~breaks~~ shows where its <kbd>words</kbd> fall. ![build](https://a.test/b.svg)

1. Tag it

   \`\`\`text
   git tag v1
   \`\`\`

2. Tell people
   - [x] Changelog
   - [ ] Mail

> Never on a Friday.

| Step | Owner |
| --- | --: |
| Build | CI |

<details><summary>More</summary>

---

\`\`\`bash
npm test
\`\`\`
`;

test("nothing moves when prose becomes editable, and its controls work by mouse", async () => {
  const project = createProject({ "a.md": SAMPLE });
  const { page, cell, screenshot } = await openNotebook(project, "a.md");
  const layout = () =>
    page
      .locator("[data-prose] .markdown :is(p, h1, li, pre, td, th, hr, code, .markdown-remote-image)")
      .evaluateAll((all) => all.map((each) => JSON.stringify([each.offsetTop, each.offsetLeft, each.offsetHeight])));
  await page.getByText("Mail").waitFor();
  await page.evaluate(() => document.fonts.ready);
  const still = await layout();
  await screenshot("prose-static");

  const box = (await page.locator("li[data-task=open]").boundingBox())!;
  await page.mouse.click(box.x - 14, box.y + 12);
  await page.locator("[data-lexical-editor] li[data-task=done]").nth(1).waitFor();
  expect(await layout()).toEqual(still);

  await page.getByText("Never").dblclick({ position: { x: 5, y: 8 } });
  await screenshot("prose-editing");
  await page.getByRole("button", { name: "Italic" }).click();
  await page.getByText("CI", { exact: true }).click();
  await page.getByRole("button", { name: "Add a row below" }).click();
  await keys(page, "Sign");
  await page.getByText("npm test").hover();
  await screenshot("prose-table");
  await page.getByRole("button", { name: "Make it a cell" }).click();
  await cell("shell").waitFor();
  await fileBecomes(
    project,
    "a.md",
    SAMPLE.replace("[ ]", "[x]")
      .replace("Never", "*Never*")
      .replace("CI |", "CI |\n| Sign |  |")
      .replace(/```bash.*```/s, ":::shell{#shell}\n\n$&\n\n:::"),
  );
});

test("a fence inside a numbered step can become a cell", async () => {
  const project = createProject({ "a.md": "> ```sh\n> quoted\n> ```\n\n1. Build\n\n   ```sh\n   make\n   ```\n" });
  const { page, cell } = await openNotebook(project, "a.md");
  await page.getByText("make", { exact: true }).hover();
  await page.getByRole("button", { name: "Make it a cell" }).click();
  await cell("shell").getByText("make").waitFor();
});

test("a slash on an empty line puts a cell there", async () => {
  const project = createProject({ "a.md": "one\n\ntwo\n" });
  const { page } = await openNotebook(project, "a.md");
  await clickAt(page, "one|");
  await page.locator("[data-lexical-editor]").waitFor();
  await keys(page, "{Enter}/");
  await page.getByRole("option", { name: /Shell/ }).click();
  await expect.poll(() => project.read("a.md"), { timeout: 10_000 }).toMatch(/^one\n\n:::shell.*:::\n\ntwo\n$/s);
});

test("Jupyter's keys leave prose, and a fence's language and an image's address change in place", async () => {
  const cell = ":::shell{#a}\n\n```bash\ntrue\n```\n\n:::\n";
  const text = (language, image) => `One\n\n~~~~${language} title=x\nls\n~~~~\n\n${image}\n\n${cell}`;
  const project = createProject({ "a.md": text("text", "![Plan](https://example.test/a.png 'Old')") });
  const { page, button, screenshot } = await openNotebook(project, "a.md");
  for (const leaving of ["{Escape}j", "{Shift+Enter}"]) {
    await clickAt(page, "On|e");
    await keys(page, leaving);
    await page.locator("[data-cell-id=a]:focus").waitFor();
  }

  await clickAt(page, "l|s");
  await screenshot("language");
  await button("Language").click();
  await keys(page, "bash{Enter}");
  await page.getByText("Plan").click();
  await screenshot("image");
  await button("Image address").click();
  await keys(page, "https://example.test/b.png{Enter}");
  await fileBecomes(project, "a.md", text("bash", '![Plan](https://example.test/b.png "Old")'));
});
