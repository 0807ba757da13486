import { readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { applyPatches } from "@lanebook/document";
import { createProject } from "@lanebook/testing";
import { openNotebook, startKernel } from "@lanebook/testing/browser";
import { expect, test } from "vitest";
import { clickAt, fileBecomes, keys, saveState } from "./writing.ts";

const CELL = ":::shell{#a}\n\n```bash\necho hi\n```\n\n:::\n";
const TEXT = `# Notes\n\nOne\n\nTwo\n\n${CELL}`;

async function open(files = { "a.md": TEXT } as Record<string, string>) {
  const project = createProject(files);
  return { project, ...(await openNotebook(project, "a.md")) };
}

/** Keeps edits unsaved until the returned function is called. */
async function blockSaves(page) {
  await page.route("**/api/files/save", (route) => route.abort("connectionrefused"));
  return () => page.unroute("**/api/files/save");
}

test("a change on disk appears live, merges with unsaved edits, and is not undone", async () => {
  const { project, page } = await open();
  await clickAt(page, "Tw|o");
  const unblock = await blockSaves(page);
  await keys(page, "x");
  await saveState(page, "offline");
  project.write("a.md", TEXT.replace("One", "One, pulled"));
  await page.getByText("One, pulled").waitFor();
  await unblock();
  await keys(page, "y");
  await fileBecomes(project, "a.md", TEXT.replace("One", "One, pulled").replace("Two", "Twxyo"));
  await keys(page, "{Control+z}{Control+z}");
  await fileBecomes(project, "a.md", TEXT.replace("One", "One, pulled"));
});

test("a conflict overwrites nothing, blocks a run, outlives a reload and keeps both sides", async () => {
  const { project, page, screenshot } = await open();
  await clickAt(page, "Two|");
  const unblock = await blockSaves(page);
  await keys(page, " mine");
  await saveState(page, "offline");
  const theirs = TEXT.replace("Two", "Two theirs").replace("Notes", "Pulled");
  project.write("a.md", theirs);
  await saveState(page, "conflict");
  await unblock();
  await page.reload();
  await saveState(page, "conflict");
  await page.getByRole("button", { name: "Run all" }).click();
  await page.getByText("Resolve the conflict with the file on disk first").waitFor();
  expect(project.read("a.md")).toBe(theirs);

  await page.getByRole("button", { name: "Compare and resolve" }).click();
  await page.getByRole("dialog").getByText("Two theirs").waitFor();
  await screenshot("conflict");
  await page.getByRole("button", { name: "Resolve and save" }).click();
  await fileBecomes(project, "a.md", theirs.replace("Two", "Two mine\nTwo"));
});

test("two tabs on one file each keep their edit, and follow its renaming and deletion", async () => {
  const { project, page, context, screenshot } = await open();
  const other = await context.newPage();
  await other.goto(page.url());
  await clickAt(other, "Two|");
  await clickAt(page, "One|");
  await Promise.all([keys(page, " left"), keys(other, " right")]);
  const both = TEXT.replace("One", "One left").replace("Two", "Two right");
  await fileBecomes(project, "a.md", both);

  await page.getByRole("button", { name: "Actions for a" }).click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.getByRole("textbox", { name: "Name" }).fill("docs/b");
  await keys(page, "{Enter}");
  await other.waitForURL("**/file/docs/b.md");

  renameSync(project.path("docs/b.md"), project.path("c.md"));
  await page.getByText("moved to c.md").waitFor();
  await screenshot("moved");
  await page.getByRole("button", { name: "Continue there" }).click();
  await saveState(page, "saved");
  rmSync(project.path("c.md"));
  await page.getByRole("button", { name: "Restore the file" }).click();
  await saveState(page, "saved");
  expect(project.read("c.md")).toBe(both);
});

test.each(["before", "after"])("the kernel killed just %s it writes loses nothing", async (moment) => {
  const { project, page, kernel } = await open();
  await page.route(
    "**/api/files/save",
    async (route) => {
      if (moment === "after") await kernel.fetch("/files/save", route.request().postDataJSON());
      await kernel.process.kill("SIGKILL");
      project.write(`.lanebook-${kernel.process.pid}.tmp`, "# No");
      await route.abort("connectionreset");
    },
    { times: 1 },
  );
  await clickAt(page, "One|");
  await keys(page, "a");
  await saveState(page, "offline");
  await keys(page, "b");
  // The page asks before it goes only while the draft is still on its way to storage.
  await page.waitForFunction(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
  await page.goto("about:blank");

  await page.goto((await startKernel(project, "a.md", kernel.port)).url);
  await fileBecomes(project, "a.md", TEXT.replace("One", "Oneab"));
  expect(readdirSync(project.dir)).toEqual(["a.md"]);
});

test("the drafts of several closed tabs all come back at once", async () => {
  const { project, page, context } = await open();
  const url = page.url();
  for (const [tab, spot] of [
    [page, "One|"],
    [await context.newPage(), "Two|"],
  ] as const) {
    await blockSaves(tab);
    await tab.goto(url);
    await clickAt(tab, spot);
    await keys(tab, "!");
    await saveState(tab, "offline");
    await tab.waitForFunction(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
  }
  await Promise.all(context.pages().map((tab) => tab.close()));
  await (await context.newPage()).goto(url);
  await fileBecomes(project, "a.md", TEXT.replace("One", "One!").replace("Two", "Two!"));
});

test("pipelines are listed, searched, made and deleted from the sidebar", async () => {
  const { project, page, screenshot } = await open({
    "a.md": TEXT,
    "ops/deploy.md": `# Ship it\n\n${CELL}`,
    "plain.md": "x",
  });
  const listed = () => page.locator(".pipeline-list a").evaluateAll((links) => links.map((link) => link.title));
  const lists = (...paths) => expect.poll(listed, { timeout: 20_000 }).toEqual(paths);
  await lists("a.md", "ops/deploy.md");
  project.write("ops/added.md", CELL);
  await lists("a.md", "ops/added.md", "ops/deploy.md");
  await page.getByRole("searchbox", { name: "Search pipelines" }).fill("ship");
  await lists("ops/deploy.md");
  await page.getByRole("searchbox", { name: "Search pipelines" }).clear();

  await page.getByRole("navigation").getByRole("button", { name: "New pipeline" }).click();
  await page.getByRole("textbox", { name: "Name" }).fill("Nightly check");
  await screenshot("new-pipeline");
  await keys(page, "{Enter}");
  await page.getByRole("heading", { name: "Nightly check" }).waitFor();

  await page.getByRole("button", { name: "Actions for nightly-check" }).click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await page.getByText("Deleted nightly-check").waitFor();
  expect(project.exists(".claude/pipelines/nightly-check.md")).toBe(false);
  await page.getByRole("button", { name: "Undo" }).click();
  expect(await project.waitForFile(".claude/pipelines/nightly-check.md")).toBe("# Nightly check\n");
});

test("a file that stops being UTF-8 is never written", async () => {
  const { project, page } = await open();
  await clickAt(page, "One|");
  const latin = Buffer.from("caf\xE9\n", "latin1");
  project.write("a.md", latin);
  await keys(page, "x{Control+s}");
  await page.getByRole("alert").getByText("is not UTF-8").waitFor();
  expect(readFileSync(project.path("a.md"))).toEqual(latin);
});

test.each([
  [
    "a cell",
    (page) =>
      page
        .locator("[data-cell-id=a] .static-code")
        .click()
        .then(() => page.locator(".cm-focused").waitFor()),
    "echo hi",
  ],
  ["prose", (page) => clickAt(page, "Two|"), "Two"],
])("typing that is held back in %s is not called saved, and outlives a crash", async (_, focus, line) => {
  const { project, page, context } = await open();
  // Every edit now seems slow, as in a long document, and no pause ever comes.
  await page.evaluate(() => {
    let now = 0;
    performance.now = () => (now += 5);
    const schedule = setTimeout;
    window.setTimeout = ((work, ms, ...rest) => (ms === 250 ? 0 : schedule(work, ms, ...rest))) as typeof setTimeout;
  });
  await focus(page);
  await keys(page, "{End}a{Control+s}");
  await fileBecomes(project, "a.md", TEXT.replace(line, `${line}a`));
  await saveState(page, "saved");
  await keys(page, " he");
  await saveState(page, "saving");
  await page.evaluate(() => new Promise((resolve) => requestIdleCallback(resolve)));
  await keys(page, "ld");
  const stored = async () => {
    const result = (request) => new Promise<any>((resolve) => (request.onsuccess = () => resolve(request.result)));
    const reading = (await result(indexedDB.open("lanebook"))).transaction(["drafts", "typing"]);
    return Promise.all(["drafts", "typing"].map((name) => result(reading.objectStore(name).getAll())));
  };
  const drafted = async () => {
    const [[draft], [typing]] = await page.evaluate(stored);
    return draft && typing.edits.reduce(applyPatches, draft.text);
  };
  const typed = TEXT.replace(line, `${line}a held`);
  await expect.poll(drafted, { timeout: 10_000 }).toBe(typed);
  expect(project.read("a.md")).not.toContain("held");

  const url = page.url();
  const devtools = await context.newCDPSession(page);
  await Promise.all([page.waitForEvent("crash"), void devtools.send("Page.crash").catch(() => {})]);
  await (await context.newPage()).goto(url);
  await fileBecomes(project, "a.md", typed);
});

test("changes on disk above and below the caret leave typing where it was, with its last space or new line", async () => {
  const text = (version, prose, code) =>
    `Top v${version}\n\n${prose}\n\nEnd v${version}\n\n${CELL.replace("echo hi", `# ${version}\n${code}\n# ${version}`)}`;
  const { project, page, button } = await open({ "a.md": text(1, "One", "ls") });
  async function pull(version, prose, code) {
    await keys(page, "{Control+s}");
    await saveState(page, "saved");
    project.write("a.md", text(version, prose, code));
    await page.getByText(`End v${version}`).waitFor();
  }
  await clickAt(page, "One|");
  await keys(page, " two ");
  await pull(22, "One two", "ls");
  await keys(page, "three{Enter}");
  await pull(333, "One two three", "ls");
  await keys(page, "Four");
  const prose = "One two three\n\nFour";
  await fileBecomes(project, "a.md", text(333, prose, "ls"));

  await page.locator(".cell-body").click();
  await keys(page, "{Control+End}{ArrowUp}{End}");
  await pull(4, prose, "ls");
  await keys(page, " -l");
  await fileBecomes(project, "a.md", text(4, prose, "ls -l"));

  await button("Source").click();
  await page.getByText("Four").click();
  await pull(55, prose, "ls -l");
  await keys(page, "!");
  await fileBecomes(project, "a.md", text(55, `${prose}!`, "ls -l"));
});

test("typing does not turn into commands when its cell is removed on disk", async () => {
  const other = CELL.replace("#a", "#b");
  const { project, page, cell } = await open({ "a.md": `${CELL}\n${other}` });
  await cell("a").locator(".cell-body").click();
  await page.locator(".cm-focused").waitFor();
  project.write("a.md", other);
  await page.getByText("has been removed or moved on disk").waitFor();
  await keys(page, "a jdd{Enter}b{Control+s}");
  expect(await page.locator("[data-cell-id]").count()).toBe(1);
  await keys(page, "{Escape}j");
  await cell("b").and(page.locator(":focus")).waitFor();
});

test("the sidebar scrolls to the pipeline that is open", async () => {
  const files = Array.from({ length: 40 }, (_, n) => [`${n}.md`, CELL]);
  const { page } = await open({ ...Object.fromEntries(files), "a.md": TEXT });
  await page.locator(".pipeline-list a[title='9.md']").waitFor();
  await expect.poll(() => page.locator(".pipeline-list ul").evaluate((list) => list.scrollTop)).toBeGreaterThan(0);
});
