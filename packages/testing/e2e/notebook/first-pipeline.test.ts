import { createProject } from "@lanebook/testing";
import { openNotebook } from "@lanebook/testing/browser";
import { expect, test } from "vitest";
import { fileBecomes, keys } from "./writing.ts";

const FILE = ".claude/pipelines/greet.md";
const written = (check) => `---
variables:
  WHO: world
---

# Greet

Says hello, then checks it.

:::shell[Say hello]{#say-hello}

\`\`\`bash
echo ran >> runs; echo "hello $WHO"
\`\`\`

:::

::::parallel[Checks]{#checks}

:::shell{#shell}

\`\`\`bash
echo "\${say-hello.output}" | grep ${check}
\`\`\`

:::

::::

:::approval[Done?]{#done}

It said \${say-hello.output}

:::
`;

test("a new pipeline is written by mouse and keyboard, run, broken, fixed and resumed, and reads as typed", async () => {
  const project = createProject({}, { git: true });
  const { page, cell, button, reaches, shows, screenshot } = await openNotebook(project);
  const editing = (selector) => page.locator(`${selector}:focus`).waitFor();
  await button("Create a pipeline").waitFor();
  await screenshot("no-pipelines");
  await button("Create a pipeline").click();
  await page.getByRole("dialog").getByLabel("Name").fill("greet");
  await keys(page, "{Enter}");
  await page.getByText("No cells yet").waitFor();
  await screenshot("no-cells");

  await button("Inputs, variables and budget").click();
  await button("Add variable").click();
  await keys(page, "WHO{Tab}world{Enter}");
  await screenshot("settings");
  await button("Done").click();

  await button("Add text").click();
  await editing("[data-prose] [contenteditable]");
  await keys(page, "{Enter}Says hello, then checks it.{Enter}/");
  await editing("[cmdk-input]");
  await screenshot("insert");
  await keys(page, 'sh{Enter}echo ran >> runs; echo "hello $WHO"{Escape}tSay hello{Escape}');
  await keys(page, "/par{Enter}Checks{Escape}");
  await button("Add a cell inside").click();
  await keys(page, 'shell{Enter}echo "${sa');
  await page.getByRole("option", { name: "say-hello.output" }).click();
  await keys(page, '" | grep hello');
  await button("Add Approval cell").click();
  await keys(page, "It said ${say-hello.output}{Escape}tDone?{Escape}");
  await fileBecomes(project, FILE, written("hello"));

  await button("Run all").click();
  await button("Approve").click();
  await reaches("done", "succeeded");
  await shows("shell", "hello world");

  await cell("shell").locator(".cell-body").click();
  await keys(page, "{End}ooo");
  await button("Run all").click();
  await reaches("shell", "failed");
  await reaches("done", "blocked");
  await screenshot("failed");

  await cell("shell").locator(".cell-body").click();
  await keys(page, "{End}{Backspace}{Backspace}{Backspace}");
  await button("Resume").click();
  await button("Approve").click();
  await reaches("done", "succeeded");
  expect(project.read("runs")).toBe("ran\nran\n");
  expect(project.read(FILE)).toBe(written("hello"));
});
