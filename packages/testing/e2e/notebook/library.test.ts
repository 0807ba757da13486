import { readFileSync } from "node:fs";
import { cell, createProject, pipeline, shell, startStandIn, until } from "@lanebook/testing";
import { openNotebook } from "@lanebook/testing/browser";
import { expect, test } from "vitest";

const REVIEWER =
  "\uFEFF---\r\nname: reviewer\r\ndescription: Use when: code has changed\r\nmodel: opus\r\n---\r\n\r\nReview it.\n\r\nBe **brief**.  ";

const goTo = (page, name) => page.getByRole("navigation").getByRole("link", { name, exact: true }).click();
const alertWith = (page, text) => page.getByRole("alert").filter({ hasText: text }).waitFor();

test("a template is found, run in the project without a trace in git, and copied", async () => {
  const own = pipeline({ description: "Count the lines" }, "# Our count", shell("count", "wc -l a.txt"));
  const project = createProject({ "a.txt": "", ".claude/pipelines/templates/count.md": own }, { git: true });
  const { page, button, reaches, screenshot } = await openNotebook(project);
  await button("From a template").click();
  await page.locator("[data-template=incident-triage]").getByText("Budget $4.00, about 4m").waitFor();
  await screenshot("gallery");
  await page.getByLabel("Search templates").fill("until passes fix command");
  await expect.poll(() => page.locator("[data-template]").count()).toBe(1);
  await page.keyboard.press("Enter");
  await page.locator("[data-node-id=fix]").waitFor();
  await page.getByRole("textbox", { name: "command" }).fill("test -f a.txt");
  await page.getByLabel("rounds").fill("many");
  await button("Run").click();
  await alertWith(page, /number/i);
  await page.getByLabel("rounds").fill("");
  await screenshot("template");
  await button("Run").click();
  await reaches("changes", "succeeded");
  expect(project.git("status", "--porcelain")).toBe("");
  await screenshot("template-run");
  await button("Copy into the project…").click();
  await button("Create").click();
  await project.waitForFile(".claude/pipelines/fix-until-green.md");
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await goTo(page, "Templates");
  await page.locator("[data-template=research] a").click();
  await button("Copy into the project…").click();
  await page.getByLabel("Name").fill("a.md");
  project.write("a.md", "Mine");
  await button("Create").click();
  await alertWith(page, "a.md already exists");
  await page.getByLabel("Name").fill("ask");
  await button("Create").click();
  await page.locator("[data-cell-id=angles]").waitFor();
  expect([project.read("a.md"), project.exists(".claude/agents/ask.md")]).toEqual(["Mine", true]);
});

test("a description becomes a draft that outlives a reload, and is saved only when asked", async () => {
  const good = pipeline({ name: "tidy" }, shell("sweep retry=1", "touch ran"), cell("approval", "ok", "Push?"));
  await using api = await startStandIn({ "these mistakes": good, "Tidy up": good.replace("retry", "retyr") });
  const project = createProject({}, { git: true, env: api.env });
  const { page, button, screenshot } = await openNotebook(project);
  await goTo(page, "Templates");
  await button("Describe it").click();
  await page.getByLabel("What should the pipeline do?").fill("Tidy up");
  await button("Draft it").click();
  await button("Stop").waitFor();
  await page.reload();
  await page.getByText("It cost $0.016, with 1 repair.").waitFor();
  await page.getByLabel("Preview").getByText("touch ran").waitFor();
  await screenshot("describe");
  expect(project.git("status", "--porcelain")).toBe("");
  await button("Add to the project…").click();
  await button("Create").click();
  await page.locator("[data-cell-id=sweep]").waitFor();
  expect([project.exists(".claude/pipelines/tidy.md"), project.exists("ran")]).toEqual([true, false]);
});

test("an agent is edited byte for byte, beside a change on disk, and never into a file that would be skipped", async () => {
  const path = ".claude/agents/team/review.md";
  const project = createProject({
    [path]: REVIEWER,
    ".claude/agents/notes.md": "---\nname: notes\n---\n",
    ".claude/pipelines/ci.md": pipeline(cell("ai", "look agent=reviewer", "Look")),
    "../home/.claude/agents/mine.md": "---\nname: mine\ndescription: Everywhere\n---\n",
  });
  const { page, button, screenshot } = await openNotebook(project);
  await goTo(page, "Agents");
  await page.locator("[data-agent=notes]").getByText("no description").waitFor();
  await screenshot("agents");
  await button("Sync").click();
  await page.locator("[data-agent=ci]").waitFor();
  await page.getByLabel("Search agents").fill("code has changed");
  await page.keyboard.press("Enter");
  await page.locator("[data-used-by]").getByText("(look)").waitFor();
  const field = page.getByLabel("Agent file");
  const edit = async (from, to) => field.fill((await field.inputValue()).replace(from, to));

  await edit("description:", "summary:");
  await button("Save").click();
  await alertWith(page, "Not saved. Claude Code would skip this file: its frontmatter has no description");
  expect(project.read(path)).toBe(REVIEWER);

  await edit("summary:", "description:");
  await edit("opus", "haiku");
  await page.getByLabel("Preview").getByText("haiku").waitFor();
  await screenshot("agent");
  project.write(path, REVIEWER.replace("brief", "kind"));
  await field.press("Control+s");
  await button("Saved").waitFor();
  const merged = REVIEWER.replace("brief", "kind").replace("opus", "haiku");
  expect(project.read(path)).toBe(merged);

  await edit("haiku", "sonnet");
  project.write(path, merged.replace("haiku", "inherit"));
  await button("Save").click();
  await page.getByRole("dialog", { name: "The same lines were changed on disk" }).waitFor();
  await screenshot("agent-clash");
  expect(project.read(path)).toContain("inherit");
  await button("Save mine").click();
  await button("Saved").waitFor();
  const last = project.read(path);
  expect(last).toBe(merged.replace("haiku", "sonnet"));

  await button("Delete…").click();
  await button("Delete").click();
  await page.locator("[data-agent=mine]").waitFor();
  expect(project.exists(path)).toBe(false);
  await button("Undo").click();
  expect(await project.waitForFile(path)).toBe(last);
});

test("a saved agent is not replaced by a reading of its file from before the save", async () => {
  const path = ".claude/agents/review.md";
  const project = createProject({ [path]: REVIEWER });
  const { page, button } = await openNotebook(project);
  await goTo(page, "Agents");
  await page.locator("[data-agent=reviewer] a").click();
  const field = page.getByLabel("Agent file");
  await field.fill((await field.inputValue()).replace("opus", "haiku"));

  await page.route(
    "**/api/agents/save",
    async (route) => {
      const reread = page.waitForResponse(
        async (response) => /files\/read/.test(response.url()) && /kind/.test(await response.text()),
      );
      project.write(path, REVIEWER.replace("brief", "kind"));
      await reread;
      await page.route("**/api/files/read?*", () => {});
      await route.continue();
    },
    { times: 1 },
  );
  await button("Save").click();
  await button("Saved").waitFor();
  expect(await field.inputValue()).toMatch(/haiku.*kind/s);
});

test("agents are created, arrive by git with a toast and are picked in a cell, whose pipeline syncs as it saves", async () => {
  const file = ".claude/pipelines/ci.md";
  const project = createProject({ [file]: pipeline(cell("ai", "look", "Look")) }, { git: true });
  project.git("clone", ".", "../theirs");
  project.write("../theirs/.claude/agents/deep/a.md", "---\nname: auditor\ndescription: Finds leaks\n---\n");
  project.git("-C", "../theirs", "add", "--all");
  project.git("-C", "../theirs", "commit", "--message", "Add an agent");
  const { page, kernel, button, screenshot } = await openNotebook(project);
  await goTo(page, "Agents");
  await button("New agent").click();
  await button("Save").click();
  await button("Saved").waitFor();
  const text = project.read(".claude/agents/reviewer.md");
  for (const path of [".claude/agents/../../README.md", "../out.md", undefined]) {
    expect((await kernel.fetch("/agents/save", { path, text, version: null })).ok).toBe(false);
  }

  await goTo(page, "ci");
  project.git("pull", "../theirs", "main");
  await page.getByText("New agent: auditor").waitFor();
  expect(await page.getByText("New agent: reviewer").count()).toBe(0);
  await page.locator("[data-cell-id=look]").hover();
  await button("Options", "look").click();
  await button("Pick an agent").click();
  await page.getByPlaceholder("Search agents").fill("leaks");
  await page.getByRole("option", { name: /auditor/ }).waitFor();
  await screenshot("agent-picker");
  await page.keyboard.press("Enter");
  await until(() => project.read(file).includes("agent=auditor"), "the saved option");
  await project.waitForFile(".claude/agents/ci.md");

  await kernel.fetch("/files/rename", { from: file, to: ".claude/pipelines/cd.md" });
  expect(["ci", "cd"].map((name) => project.exists(`.claude/agents/${name}.md`))).toEqual([false, true]);
  await kernel.fetch("/files/delete", { path: ".claude/pipelines/cd.md" });
  expect(project.exists(".claude/agents/cd.md")).toBe(false);
});

test("a malformed import names its cause, a dropped runbook is created, and its export imports back", async () => {
  const project = createProject({}, { git: true });
  const { page, button, screenshot } = await openNotebook(project);
  const choose = (name, content) =>
    page.getByLabel("File to import").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
  await button("Import…").click();
  await choose("cut.json", '{"nodes": [');
  await alertWith(page, "Cannot import cut.json: it is not valid JSON");
  await choose("latin.md", [0x63, 0xe9]);
  await alertWith(page, "not UTF-8");
  expect(await button("Create").isDisabled()).toBe(true);
  expect(project.git("status", "--porcelain")).toBe("");

  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "Deploy Steps.md"));
    return transfer;
  }, '# Deploy\n\n```sh {"name":"build"}\ntouch ran\n```\n\n> ```sh\n> rm -r old\n> ```\n');
  await page.getByRole("dialog").dispatchEvent("drop", { dataTransfer });
  await page.getByLabel("What behaves differently").waitFor();
  await page.locator("[data-node-id=build]").waitFor();
  await screenshot("import");
  await button("Create").click();
  await page.locator("[data-cell-id=build]").waitFor();
  expect(project.exists("ran")).toBe(false);

  await page.getByRole("link", { name: "deploy-steps" }).hover();
  await button("Actions for deploy-steps").click();
  const downloading = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "Export as JSON" }).click();
  const download = await downloading;
  await page.keyboard.press("Control+k");
  await page.keyboard.type("Import a pipeline");
  await page.getByRole("option", { name: "Import a pipeline…" }).click();
  await choose(download.suggestedFilename(), readFileSync(await download.path()));
  await button("Create").click();
  await alertWith(page, "deploy-steps.md already exists");
  await page.getByLabel("Name").fill("copy");
  await button("Create").click();
  expect(await project.waitForFile(".claude/pipelines/copy.md")).toBe(
    project.read(".claude/pipelines/deploy-steps.md"),
  );
});
