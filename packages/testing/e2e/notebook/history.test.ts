import { pathToFileURL } from "node:url";
import { openStore } from "@lanebook/kernel";
import { aiProject, bash, cell, pipeline, createProject, shell } from "@lanebook/testing";
import { openNotebook } from "@lanebook/testing/browser";
import { expect, test } from "vitest";
import { startRun } from "../../../kernel/src/store/testing/recorded-run.ts";

const DAY_MS = 24 * 3600_000;
const MARKUP = "<img src=x onerror=alert(1)>";
const eventually = (read) => expect.poll(read, { timeout: 20_000, interval: 20 });

const release = (greeting) =>
  pipeline(
    { name: "Release", inputs: { version: { default: "1.0" } } },
    "# Release\n\nBuilds each package, then **ships** it.\n",
    shell("build", `echo built >>builds; echo "${greeting} $version"; echo '${MARKUP}'`),
    cell("each", `packages over='["api", "web"]'`, shell("pack", 'echo "packed $item"')),
    cell("approval", "confirm", "Ship it?"),
    shell("ship", 'test -e fixed || { echo "no credentials"; exit 1; }; echo shipped'),
  );

/** Writes history without running anything. */
function record(project, write) {
  const store = openStore(project.store);
  const start = (file, more) => startRun(store, { project: project.dir, path: project.path(file), ...more });
  store.transaction(() => write(start));
  store.close();
}

test("a run opens as the document that it ran, rewinds, and resumes only after its file's changes are seen", async () => {
  const project = createProject({ "release.md": release("hello") });
  const { report } = await project.report("run", "release.md", "--approve", "confirm");
  project.write("release.md", release("hello").replace("echo shipped", "echo delivered"));
  const { page, cell: at, button, reaches, shows, screenshot } = await openNotebook(project, "release.md");
  await page.getByRole("region", { name: "Runs of this pipeline" }).getByRole("link", { name: /Today/ }).click();
  await page.getByRole("heading", { name: `Release ${report.run}` }).waitFor();

  await shows("build", MARKUP);
  await shows("ship", "no credentials");
  expect(await at("ship").innerText()).toContain("echo shipped");
  await button("web", "packages").click();
  await shows("pack", "packed web");
  await at("build").locator(".static-code").click();
  expect(await page.locator("main :is([contenteditable], textarea, img)").count()).toBe(0);
  await screenshot("run-document");

  await button("Earlier").click();
  await button("Earlier").click();
  await reaches("ship", "running");
  await shows("pack", "packed web");
  expect(await at("ship").locator("[data-cell-output]").innerText()).not.toContain("no credentials");
  await page.waitForURL(/event=\d+/);
  await page.reload();
  await reaches("ship", "running");
  await page.getByRole("tab", { name: "Swimlanes" }).click();
  await page.locator("[data-graph]").waitFor();
  await screenshot("run-swimlanes");
  await page.getByRole("tab", { name: "Document" }).click();
  await page.getByRole("slider").press("Home");
  await reaches("build", "pending");
  await button("Latest").click();
  await reaches("ship", "failed");

  await page.getByRole("tab", { name: "Steps" }).click();
  await page.getByRole("tabpanel", { name: "ship" }).getByText("no credentials").waitFor();
  await page.getByRole("tab", { name: "pack api" }).click();
  await page.getByRole("tabpanel", { name: "packages[api]/pack" }).getByText("packed api").waitFor();
  await screenshot("run-steps");

  project.write("fixed", "");
  await page.getByRole("tab", { name: "Document" }).click();
  await button("Resume").click();
  await page.getByRole("dialog").locator(".added", { hasText: "echo delivered" }).waitFor();
  await screenshot("run-changed");
  expect((await project.report("show", "last")).statuses.ship).toBe("failed");
  await button("Resume with the changes").click();
  await page.locator(".run-facts [data-run-status=succeeded]").waitFor();
  await shows("ship", "delivered");
  expect(project.read("builds")).toBe("built\n");
});

test("a question is answered from its run's page, but not from a moment in its past", async () => {
  const project = createProject({ "release.md": release("hello"), fixed: "" });
  const { report } = await project.report("run", "release.md");
  const { page, kernel, button, shows, problems, screenshot } = await openNotebook(project, "release.md");
  await page.getByRole("link", { name: `Open run ${report.run}` }).click();
  await button("Earlier").click();
  await shows("confirm", "Waiting for an answer");
  expect(await button("Approve").count()).toBe(0);
  await button("Latest").click();
  await button("Approve").click();
  await page.locator(".run-facts [data-run-status=succeeded]").waitFor();

  await button("Report").click();
  const downloading = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "Download as HTML" }).click();
  const download = await downloading;
  expect(download.suggestedFilename()).toBe(`release-${report.run}.html`);
  await download.saveAs(project.path("report.html"));
  expect(project.read("report.html")).toBe((await project.lanebook("report", "last")).stdout);

  await page.goto(`${kernel.origin}/run/gone`);
  await page.getByText("This project has no run gone").waitFor();

  const address = pathToFileURL(project.path("report.html")).href;
  await page.goto(address);
  expect(problems.splice(0)).toEqual([`Requested ${address}`]);
  expect(await page.locator("script, img, link, iframe").count()).toBe(0);
  expect(await page.locator("body").innerText()).toMatch(/Timeline[^]*approved by[^]*hello 1\.0\n<img src=x/);
  await screenshot("report");
});

test("a run that is going is followed and stopped from its page, and rewinding takes back what Claude said and spent", async () => {
  await using project = await aiProject({
    "Fix the cart": [{ text: "Looking first.", tools: [bash("ls")] }, "The cart is **fixed**."],
  });
  const gate = project.gate("hold");
  project.write("fix.md", pipeline(cell("ai", "fix", "Fix the cart"), shell("hold", gate.script)));
  const { page, cell: at, button, reaches, shows, screenshot } = await openNotebook(project, "fix.md");
  await button("Run all").click();
  await page.getByRole("region", { name: "Runs of this pipeline" }).getByRole("link", { name: /Now/ }).click();
  await page.getByRole("slider").waitFor();
  await reaches("hold", "running");
  await shows("fix", "The cart is fixed.");
  await screenshot("run-going");

  await page.getByRole("slider").press("Home");
  await button("Later").click();
  await reaches("fix", "running");
  expect(await at("fix").innerText()).toMatch(/^[^$]*\b0s\b[^$]*Waiting for Claude…$/);
  await button("Stop").click();
  await reaches("hold", "cancelled");
  await page.getByRole("link", { name: /^cancelled Today .* \$0\.016$/ }).waitFor();

  await button("Report").click();
  const downloading = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "Download as markdown" }).click();
  await (await downloading).saveAs(project.path("report.md"));
  expect(project.read("report.md")).toMatch(
    /Total: \$0\.016[^]*opus.* \| \$0\.016 \|[^]*```text\nThe cart is \*\*fixed\*\*\.\n```/,
  );
});

test("runs are filtered and paged, and two are compared", async () => {
  const project = createProject({ "release.md": release("hello") });
  record(project, (start) => {
    for (let n = 0; n < 30; n++) {
      const settings = { inputs: { ticket: `T-${n}` }, origin: n % 10 ? "cli" : "webhook" };
      const run = start("triage.md", { at: Date.now() - (30 - n) * DAY_MS * 0.3, settings });
      run
        .start("plan", "ai")
        .use("plan", 0.07 * n, n === 29)
        .finish("plan")
        .end(n % 4 ? "succeeded" : "failed");
    }
  });
  const first = (await project.report("run", "release.md", "--approve", "confirm")).report.run;
  project.write("release.md", release("goodbye"));
  project.write("fixed", "");
  const { page, button, screenshot } = await openNotebook(project, "release.md");
  await page.getByRole("link", { name: "History" }).click();
  const rows = page.locator("[data-run]");
  await eventually(() => rows.count()).toBe(25);
  const again = await project.report("run", "release.md", "--approve", "confirm", "--input", "version=2.0");
  await eventually(() => rows.first().getAttribute("data-run")).toBe(again.report.run);
  await screenshot("history");

  await button("Older").click();
  await eventually(() => rows.count()).toBe(7);
  expect(await button("Older").isDisabled()).toBe(true);
  await page.getByLabel("Status").selectOption("failed");
  await eventually(() => rows.count()).toBe(9);
  await page.getByLabel("Started by").selectOption("webhook");
  await eventually(() => rows.count()).toBe(2);
  await page.getByLabel("Search").pressSequentially("t-20");
  await eventually(() => rows.allInnerTexts()).toEqual([expect.stringContaining("ticket=T-20")]);
  await page.getByLabel("Pipeline").selectOption("release.md");
  await button("Show all runs").click();

  await page.getByRole("link", { name: again.report.run }).click();
  await page.getByRole("link", { name: "Compare…" }).click();
  await page.getByLabel(`Compare run ${first}`).check();
  await button("Compare").click();
  await page.waitForURL(`**/compare/${first}/${again.report.run}`);
  expect(await page.getByRole("row", { name: /^version/ }).innerText()).toMatch(/1\.0\s+2\.0/);
  await button("build").click();
  expect(await page.locator(".text-change ins").first().innerText()).toContain("goodbye");
  await page.getByRole("region", { name: "Source" }).locator(".added", { hasText: "goodbye" }).waitFor();
  await screenshot("compare");
  await page.getByLabel("Only those").check();
  expect(await page.locator("[data-cell]").evaluateAll((all) => all.map((row) => row.dataset.cell))).toEqual([
    "build",
    "ship",
  ]);
});

test("the dashboard agrees with `lanebook cost`, and never shows an unknown cost as nothing", async () => {
  const project = createProject({ "release.md": release("hello") });
  const tokens = { inputTokens: 90_000, outputTokens: 4000, cacheReadTokens: 0, cacheWriteTokens: 0 };
  const spend = (run, key, model, costUsd) => {
    const usage = {
      costUsd: costUsd ?? 0,
      incomplete: costUsd === undefined,
      models: { [model]: { costUsd, ...tokens } },
    };
    return run
      .start(key, "ai")
      .add({ type: "attempt-progressed", key, progress: { type: "usage", usage } })
      .finish(key);
  };
  record(project, (start) => {
    for (const day of [200, 25, 24, 20, 17, 16, 12, 11, 10, 6, 4, 3, 0]) {
      const run = start(day % 2 ? "triage.md" : "release.md", { at: Date.now() - day * DAY_MS });
      spend(spend(run, "implement", "opus", 1 + (day % 5)), "review", "sonnet", 0.5).end();
    }
    spend(start("local.md", { at: Date.now() - 14 * DAY_MS }), "guess", "in-house").end();
    start("triage.md")
      .succeed("review", { cached: { savedUsd: 0.5 } })
      .end();
  });
  const { page, button, screenshot } = await openNotebook(project, "release.md");
  await page.getByRole("link", { name: "Costs" }).click();
  const total = (name) => page.getByRole("group", { name }).locator(".cost-total").innerText();
  const told = async (...flags) => /: (.*)/.exec((await project.lanebook("cost", ...flags)).stdout)[1];
  const ranked = (name) => page.getByRole("region", { name }).getByRole("listitem").allInnerTexts();
  expect([await total("Total"), await told("--days", "30")]).toEqual(["at least $36.00", "at least $36.00"]);
  expect(await total("Saved by the cache")).toBe("$0.50");
  expect(await page.locator("[data-period]").count()).toBe(30);
  expect(await page.getByRole("img", { name: /: unknown · in-house unknown$/ }).innerText()).toContain("?");
  expect((await ranked("By model")).join("|")).toMatch(
    /^opus[^|]*\$30\.00\s*\|sonnet[^|]*\$6\.00\s*\|in-house[^|]*unknown\s*$/,
  );
  expect((await ranked("Top pipelines")).at(-1)).toMatch(/^local\s+unknown/);
  expect((await ranked("Top cells"))[0]).toMatch(/^implement release/);
  await screenshot("costs");

  await button("All time").click();
  await page.getByRole("heading", { name: "By month" }).waitFor();
  expect(await total("Total")).toBe(await told());
  await button("7 days").click();
  await eventually(() => total("Total")).toBe("$14.00");
});
