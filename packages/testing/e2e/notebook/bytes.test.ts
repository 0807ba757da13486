import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { createProject } from "@lanebook/testing";
import { openNotebook } from "@lanebook/testing/browser";
import { expect, test } from "vitest";
import { clickAt, fileBecomes, keys, saveState, showFile } from "./writing.ts";

const CORPUS = join(import.meta.dirname, "../../../../../shared/corpus/markdown");

const AWKWARD = [
  "\uFEFF---\nname: odd   # kept\n---\nTitle\n=====\n",
  "*  item &amp; \\*  \n   wrapped\n\n    ~~~ sh\n\tindented fence\n    ~~~\n",
  "left | 右側の列\n:--|--:\n`a\\|b` |   padded   \n",
  "> __quoted__\nlazily, with a [link][Ref] and <kbd>key</kbd>\n",
  "<details>\n  <summary>folded</summary>\n</details>\n\n\n",
  "::: shell {#a}\n```\necho hi\n```\n:::\n:::note\nforeign\n:::\n",
  "[ref]: <https://a.test>  'title'\n\n最後の行🙂です",
].join("\n");
const SPOTS = [
  "Ti|tle",
  "wrap|ped",
  "indented| fence",
  "右側|の列",
  "pad|ded",
  "quo|ted",
  "lazi|ly",
  "fol|ded",
  "for|eign",
  "行🙂で|す",
];

test.each([
  ["LF", AWKWARD],
  ["CRLF", AWKWARD.replaceAll("\n", "\r\n")],
])("a character typed anywhere in an awkward file with %s changes that character alone", async (_name, text) => {
  const project = createProject({ "a.md": text });
  const { page } = await openNotebook(project, "a.md");
  for (const spot of SPOTS) {
    await clickAt(page, spot);
    await keys(page, "x{Control+s}");
    text = text.replace(spot.replace("|", ""), spot.replace("|", "x"));
    await fileBecomes(project, "a.md", text);
  }
});

/** Runs in the page. A click on a link would follow it. */
function middleWord() {
  const textOf = (selector) => Array.from(document.querySelectorAll(selector), (each) => each.textContent).join(" ");
  const linked = textOf("[data-prose] a");
  const text = textOf("[data-prose] .markdown :is(p, td, pre)");
  const words = (text.match(/[a-z]{5,}/g) ?? text.match(/[a-z]{3,}/g) ?? []).filter((word) => !linked.includes(word));
  return words[words.length >> 1];
}

test.skipIf(!existsSync(CORPUS))(
  "other people's files open unchanged, and take one character",
  { timeout: 180_000 },
  async () => {
    const files = readdirSync(CORPUS).map((name, index) => {
      const text = readFileSync(join(CORPUS, name), "utf8");
      return [name, index % 3 ? text : `\uFEFF${text.replace(/^\uFEFF/, "").replace(/\r?\n/g, "\r\n")}`];
    });
    const project = createProject(Object.fromEntries(files));
    const { page } = await openNotebook(project, files[0][0]);
    for (const [name, text] of files) {
      const { ctimeMs } = statSync(project.path(name));
      await showFile(page, name);
      const word = await (await page.waitForFunction(middleWord)).jsonValue();
      await clickAt(page, `${word.slice(0, 2)}|${word.slice(2)}`);
      await keys(page, "{Control+s}");
      await saveState(page, "saved");
      expect(statSync(project.path(name)).ctimeMs, name).toBe(ctimeMs);

      await keys(page, "ǂ{Control+s}");
      await expect
        .poll(() => project.read(name), { timeout: 10_000, interval: 10 })
        .toContain(`${word.slice(0, 2)}ǂ${word.slice(2)}`);
      expect(project.read(name).replace("ǂ", ""), name).toBe(text);
    }
  },
);

test("markup in a document stays text, and only the project's images load", async () => {
  const project = createProject(
    {
      "docs/a.md":
        "<script>alert(1)</script>\n\nSee <img src=x onerror=alert(2)> [this](javascript:alert(3))\n\n" +
        "![far](https://example.invalid/a.png) ![near](../dot.svg)\n",
      "dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"><script>alert(4)</script></svg>',
    },
    { git: true },
  );
  const { page, problems } = await openNotebook(project, "docs/a.md");
  page.on("dialog", (dialog) => problems.push(dialog.message()));
  const prose = page.locator("[data-prose]");
  for (const edited of [false, true]) {
    if (edited) await clickAt(page, "Se|e");
    await prose.locator(edited ? "[data-lexical-editor]" : ".markdown").waitFor();
    expect(await prose.innerText()).toContain("<script>alert(1)</script>");
    expect(await prose.locator("script, [onerror], [href^=javascript]").count()).toBe(0);
    await expect
      .poll(() => prose.locator("img").evaluateAll((all) => all.map((each) => each.naturalWidth)), { timeout: 10_000 })
      .toEqual([7]);
  }
});
