import { bash, cell, createProject, pipeline, shell, startStandIn, subagent, tool, writeFile } from "@lanebook/testing";
import { openNotebook } from "@lanebook/testing/browser";
import { expect, test } from "vitest";

const MARKUP = "<img src=x onerror=window.ran=1> ![pixel](https://example.test/pixel.png) [link](javascript:ran=1)";

test("an AI cell asks, works and answers in place, and its markup stays text", async () => {
  const questions = [
    {
      question: "Which cart?",
      header: "Cart",
      multiSelect: false,
      options: [
        { label: "Priced", description: "With its discounts" },
        { label: "Plain", description: "Without them" },
      ],
    },
  ];
  await using api = await startStandIn({
    "Fix the cart": [
      { text: "I will look first.", tools: [tool("AskUserQuestion", { questions })] },
      { tools: [subagent("Find the callers", "List the callers")] },
      { tools: [bash("touch forbidden")] },
      { tools: [writeFile("total.js", "export const total = 2;\n")] },
      `The retry **reuses** the priced cart.\n\n- one\n- two\n\n${MARKUP}`,
    ],
    "List the callers": [{ tools: [bash("ls")] }, "There is one caller."],
  });
  const project = createProject({ "p.md": pipeline(cell("ai", "fix", "Fix the cart")) }, { git: true, env: api.env });
  const { page, cell: at, button, reaches, shows, screenshot } = await openNotebook(project, "p.md");

  await button("Run all").click();
  await page.getByLabel("Priced").check();
  await screenshot("question");
  await button("Answer").click();
  expect((await api.requested("Fix the cart", 1)).toolResults.join()).toContain("Priced");

  await shows("fix", "Claude asks to run touch forbidden");
  await reaches("fix", "waiting");
  await screenshot("permission");
  await button("Deny").click();
  await shows("fix", /asks to write.*\+export const total = 2;/s);
  await button("Allow").click();
  await at("fix").locator("strong", { hasText: "reuses" }).waitFor();
  await button("Stop").waitFor({ state: "detached" });
  await screenshot("answer");

  for (const name of ["Find the callers", "5 tool calls", "1 file changed"]) {
    await at("fix").getByRole("button", { name }).first().click();
  }
  await shows("fix", /There is one caller.*total\.js.*\+export const total = 2;.*<img src=x onerror/s);
  await screenshot("transcript");
  expect(project.exists("forbidden")).toBe(false);
  expect(await page.locator("[data-cell-output] :is(img, [href^=javascript])").count()).toBe(0);
  expect(await page.evaluate("window.ran")).toBeUndefined();
});

test("a sample projects its cost, a costly run is confirmed first, and a budget is raised to resume", async () => {
  await using api = await startStandIn({ Port: { text: "Ported.", tokens: { output: 30_000 } } });
  const source = (budget) =>
    pipeline(
      { budget },
      shell("list", "seq -f 'file-%.0f.ts' 100"),
      cell("each", "all over=list.lines limit=1", cell("ai", "port model=opus", "Port $item")),
      cell("ai", "again model=opus", "Port the rest"),
    );
  const project = createProject({ "p.md": source(0.5) }, { env: api.env });
  const { page, button, reaches, shows, screenshot } = await openNotebook(project, "p.md");

  await button("Run all").click();
  await page.getByText("Over budget").waitFor();
  await screenshot("over-budget");
  await button("Resume").click();
  await page.getByRole("dialog").getByLabel("Budget").fill("5");
  await page.keyboard.press("Enter");
  await reaches("again", "succeeded");
  await shows("all", /A sample: 1 of 100 items\. All of them would cost about \$\d{2,3}\.\d\d/);
  await page.getByText(/^Usually about/).waitFor();
  await screenshot("sample");

  const requests = api.requests.length;
  await button("Run all").click();
  await page
    .getByRole("dialog")
    .getByText(/about \$\d/)
    .waitFor();
  await screenshot("estimate");
  expect(api.requests).toHaveLength(requests);
});

test("an AI critic's rounds show its note and what each draft changed", async () => {
  await using api = await startStandIn({
    Judge: ({ prompt }) => ({
      output: prompt.includes("second")
        ? { verdict: "accept", note: "Good" }
        : { verdict: "revise", note: "Too vague" },
    }),
    Plan: ({ prompt }) => `The ${prompt.includes("Too vague") ? "second" : "first"} draft`,
  });
  const source = pipeline(cell("ai", "plan", "Plan it"), cell("ai", "judge critiques=plan", "Judge it"));
  const project = createProject({ "p.md": source }, { env: api.env });
  const { page, button, shows, screenshot } = await openNotebook(project, "p.md");
  await button("Run all").click();
  await shows("judge", "Good");
  await button("Changes from version 1").click();
  await shows("plan", /Too vague.*first.*second/s);
  await screenshot("critic");
  await page.getByRole("button", { name: "Review 1" }).click();
  await shows("judge", "Too vague");
});
