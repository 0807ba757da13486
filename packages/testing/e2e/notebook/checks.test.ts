import { cell, createProject, pipeline, shell } from "@lanebook/testing";
import { openNotebook } from "@lanebook/testing/browser";
import { expect, test } from "vitest";
import { clickAt, fileBecomes, keys } from "./writing.ts";

test("a missing agent, sub-pipeline or program shows in place, follows edits, and goes once it is there", async () => {
  const source = pipeline(
    { requires: ["no-such-program"] },
    "Intro",
    cell("ai", "review agent=reviewer", "Look"),
    "::pipeline{#sub src=sub.md}",
  );
  const project = createProject({ "a.md": source });
  const { page, cell: shown, button, screenshot } = await openNotebook(project, "a.md");
  const problemsOf = (id) => shown(id).getByRole("list", { name: "Problems" });
  await problemsOf("review").filter({ hasText: "reviewer" }).waitFor();
  await problemsOf("sub").filter({ hasText: "sub.md" }).waitFor();
  await page.locator(".properties").getByText("no-such-program is required").waitFor();
  await screenshot("findings");

  await page.route("**/api/pipeline/check", (route) => route.abort("connectionrefused"));
  await clickAt(page, "Intro|");
  const added = " and enough words to move all that follows by a whole cell";
  await keys(page, added);
  await fileBecomes(project, "a.md", source.replace("Intro", `Intro${added}`));
  expect(await problemsOf("sub").textContent()).toContain("sub.md");
  await page.unroute("**/api/pipeline/check");

  project.write(".claude/agents/reviewer.md", "---\nname: reviewer\ndescription: Reviews\n---\nReview.\n");
  project.write("sub.md", pipeline(shell("inner retry=often", "true")));
  await problemsOf("sub").filter({ hasText: "sub.md:1:" }).waitFor();
  expect(await problemsOf("review").count()).toBe(0);
  await button("Source").click();
  await page.locator(".source-view .cm-lintRange-error").filter({ hasText: "src=sub.md" }).waitFor();
});

test("defaults and triggers are edited in the pipeline's settings", async () => {
  const body = pipeline(shell("a", "true"));
  const project = createProject({ "a.md": `---\nname: a # kept\n---\n\n${body}` });
  const { page, button, screenshot } = await openNotebook(project, "a.md");
  const holds = (yaml) => fileBecomes(project, "a.md", `---\nname: a # kept\n${yaml}---\n\n${body}`);
  await page.getByTitle("Pipeline settings").click();
  await page.getByLabel("Add a default").selectOption("timeout");
  await keys(page, "15m{Enter}");
  await page.getByLabel("Add a default").selectOption("allow-failure");
  await page.getByLabel("Default allow-failure", { exact: true }).selectOption("true");
  await page.getByLabel("Add a default").selectOption("env");
  await page.locator(".form-default").getByRole("button", { name: "Add variable" }).click();
  await keys(page, "CI{Tab}yes please{Enter}");
  await page.getByLabel("Schedule").fill("0 7 * * 1-5");
  await page.getByLabel("Run from a webhook").check();
  const defaults = "defaults:\n  timeout: 15m\n  allow-failure: true\n  env: { CI: yes please }\n";
  await holds(`${defaults}triggers:\n  schedule: 0 7 * * 1-5\n  webhook: true\n`);
  await screenshot("properties");
  expect((await project.lanebook("check", "a.md")).status).toBe(0);

  for (const name of ["timeout", "allow-failure", "env"]) await button(`Remove the default ${name}`).click();
  await page.getByLabel("Schedule").fill("");
  await page.getByLabel("Run from a webhook").uncheck();
  await holds("");
});
