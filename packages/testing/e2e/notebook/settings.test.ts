import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createProject, pipeline, shell, until } from "@lanebook/testing";
import { openNotebook, startKernel } from "@lanebook/testing/browser";
import { expect, test } from "vitest";

const FILES = { "first.md": pipeline(shell("a", "true")) };
const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

const goTo = (page, name) => page.getByRole("navigation").getByRole("link", { name, exact: true }).click();

async function choose(page, label, text) {
  await page.getByLabel(label).fill(text);
  await page.getByLabel(label).press("Enter");
}

test("another project has its own files, and a run in the one that was left carries on", async () => {
  const project = createProject();
  const gate = project.gate("slow");
  project.write("first.md", pipeline(shell("slow", gate.script), shell("after", "touch done")));
  project.write("../other one/second.md", pipeline(shell("where", "pwd")));
  const gone = join(project.root, "gone");
  project.write(join(project.store, "settings.json"), JSON.stringify({ recentProjects: [gone] }));
  const { page, kernel, button, reaches, shows, screenshot } = await openNotebook(project, "first.md");
  await button("Run all").click();
  await gate.reached();

  await goTo(page, "Projects");
  await choose(page, "Folder", "../nowhere");
  await page.getByRole("alert").filter({ hasText: "There is no folder" }).waitFor();
  await page.getByLabel("Folder").fill("../oth");
  await page.locator('option[value="../other one/"]').waitFor({ state: "attached" });
  await button("Theme").click();
  await page.getByRole("menuitem", { name: "Dark" }).click();
  await choose(page, "Folder", "'../other one' ");
  await page.getByRole("main").getByRole("link", { name: "second.md" }).click();
  await button("Run all").click();
  await shows("where", join(project.root, "other one"));
  expect(await page.locator("html").getAttribute("data-theme")).toBe("dark");
  const readFirst = async () => (await fetch("/api/files/read?path=../project/first.md")).status;
  expect(await page.evaluate(readFirst)).toBe(403);

  await goTo(page, "Projects");
  const left = page.locator(`[data-project="${project.dir}"]`).filter({ hasText: "1 run going" });
  await left.waitFor();
  await screenshot("projects");
  await button("Remove gone from the list").click();
  await page.locator(`[data-project="${gone}"]`).waitFor({ state: "detached" });
  gate.release();
  await until(() => project.exists("done"), "the first project's run");
  await page.locator(`[data-project="${project.dir}"] button`).click();
  await page.getByRole("main").getByRole("link", { name: "first.md" }).click();
  await reaches("after", "succeeded");
  expect(page.url()).toContain(kernel.origin);
  expect((await kernel.process.kill("SIGINT")).status).toBe(0);
});

test("settings are checked and saved, and retention prunes on request and at the next start", async () => {
  const project = createProject(FILES, { env: { LANEBOOK_CLAUDE: "" } });
  const program = project.write("tools/claude", '#!/bin/sh\necho "9.0.0 (Claude Code)"\n');
  chmodSync(program, 0o755);
  await project.report("run", "first.md");
  const runs = async () => (await project.lanebook("runs", "--json")).json;
  const { page, button, kernel, screenshot } = await openNotebook(project);
  const saved = (name) => page.locator(`[data-setting=${name}][data-changed=false]`).waitFor();
  await goTo(page, "Settings");

  await choose(page, "Executable", "tools/missing");
  await page.getByRole("alert").filter({ hasText: "there is no program" }).waitFor();
  await choose(page, "Executable", "tools/claude");
  await page.locator("[data-claude]").filter({ hasText: program }).waitFor();
  await button("Check").click();
  await page.getByText("Claude Code 9.0.0").waitFor();
  await choose(page, "Default model", "haiku");
  await saved("defaultModel");
  await choose(page, "Days to keep runs", "0.0000001");
  await page.getByText("The next pruning removes 1 run.").waitFor();
  await screenshot("settings");
  await button("Remove now").click();
  await page.getByText("Removed 1 run").waitFor();
  expect((await project.lanebook("settings", "--json")).json).toMatchObject({ claude: program, defaultModel: "haiku" });

  await kernel.process.kill("SIGINT");
  await project.report("run", "first.md");
  await project.report("run", "first.md");
  expect(await runs()).toHaveLength(2);
  await startKernel(project);
  await expect.poll(runs, { timeout: 20_000 }).toHaveLength(0);
});

test("it can be installed, and its window signs in again after a restart without losing an edit", async () => {
  const project = createProject(FILES);
  const { page, context, kernel, button, cell, screenshot } = await openNotebook(project, "first.md");
  const devtools = await context.newCDPSession(page);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  // A test's profile is a private one.
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
  const { errors, data } = await devtools.send("Page.getAppManifest");
  expect(errors).toEqual([]);
  for (const { src, type } of JSON.parse(data!).icons) {
    expect((await fetch(kernel.origin + src)).headers.get("content-type")).toBe(type);
  }

  await cell("a").getByText("true").click();
  await page.locator(".cm-focused").waitFor();
  await kernel.process.kill("SIGINT");
  await page.keyboard.press("End");
  await page.keyboard.type(" # kept");
  const restarted = await startKernel(project, ".", kernel.port);
  await page.getByLabel("The address that lanebook printed").fill(kernel.url);
  await button("Sign in").click();
  await page.getByText("That token is not this kernel's").waitFor();
  await screenshot("sign-in");
  await choose(page, "The address that lanebook printed", ` ${restarted.url} `);
  await page.locator("[data-connection=connected]").waitFor();
  await until(() => project.read("first.md").includes("true # kept"), "the edit on disk");
});

test("the browser's and the kernel's faults are logged masked, and a report is shown before it is sent", async () => {
  const project = createProject({ ...FILES, ".env": "DEPLOY=made-up-value\n" });
  const { page, kernel, button, problems, screenshot } = await openNotebook(project, undefined, CLIPBOARD);
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  const message = `no ${kernel.token} with made-up-value in ${project.home}/notes <b>`;
  await page.locator("[data-connection=connected]").waitFor();
  await page.evaluate((text) => reportError(new Error(text)), message);
  await button("Show").click();
  await page.locator("[data-fault=browser] summary").filter({ hasText: "no *** with *** in ~/notes <b>" }).click();
  expect(problems.splice(0)).toHaveLength(1);

  await button("Report…").click();
  await page.getByText("No issue tracker is set").waitFor();
  await screenshot("report-untracked");
  expect(await page.getByRole("link", { name: /^Open at/ }).count()).toBe(0);
  await button("Copy the report").click();
  await expect.poll(clipboard).toMatch(/```text\nLanebook .*no \*\*\* with/s);
  await page.getByRole("dialog").getByRole("link", { name: "Settings" }).click();
  await choose(page, "Issue tracker", "https://tracker.example/team/lanebook/issues");
  await page.locator("[data-setting=issueTracker][data-changed=false]").waitFor();

  await goTo(page, "Errors");
  await page.locator("[data-fault=browser] summary").click();
  const lock = join(project.store, "settings.lock");
  project.write(lock, "This is no SQLite file, which the kernel does not expect. ".repeat(20));
  expect((await kernel.fetch("/settings", { name: "defaultModel", text: "opus" })).status).toBe(500);
  await page.locator("[data-fault=kernel]").filter({ hasText: "POST /api/settings" }).waitFor();
  await screenshot("errors");

  await button("Report…").click();
  await page.getByLabel("Title").fill("My own & words");
  const link = new URL((await page.getByRole("link", { name: "Open at tracker.example" }).getAttribute("href"))!);
  await screenshot("report");
  expect(await page.locator(".report-link").textContent()).toBe(link.href);
  expect(link.pathname).toBe("/team/lanebook/issues/new");
  expect(Object.fromEntries(link.searchParams)).toEqual({
    title: "My own & words",
    body: await page.getByRole("textbox", { name: "Report" }).inputValue(),
  });
  const log = readFileSync(join(project.store, "errors.log"), "utf8");
  for (const secret of [kernel.token, "made-up-value", project.home]) expect(log).not.toContain(secret);

  await page.keyboard.press("Escape");
  await button("Clear").click();
  await button("Clear the log").click();
  await page.getByText("No faults are in the log").waitFor();
});
