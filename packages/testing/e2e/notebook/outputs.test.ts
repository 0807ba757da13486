import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cell, createProject, pipeline, shell } from "@lanebook/testing";
import { openNotebook } from "@lanebook/testing/browser";
import { expect, test } from "vitest";
import { fileBecomes } from "./writing.ts";

test("a flood of 200,000 lines is all there to scroll, search, copy and download, and follows only from its end", async () => {
  const project = createProject();
  const gate = project.gate("more");
  project.write("p.md", pipeline(shell("flood", `seq -f 'line %.0f' 199999\n${gate.script}\necho 'line 200000'`)));
  const notebook = await openNotebook(project, "p.md", { permissions: ["clipboard-read", "clipboard-write"] });
  const { page, button, reaches, shows, screenshot } = notebook;
  const log = page.getByRole("log");
  const whole = Array.from({ length: 200_000 }, (_, index) => `line ${index + 1}\n`).join("");

  await button("Run all").click();
  await shows("flood", "line 199999");
  await log.evaluate((element) => element.scrollTo(0, 0));
  await log.getByText("line 1", { exact: true }).waitFor();
  gate.release();
  await reaches("flood", "succeeded");
  await shows("flood", "200,000 lines");
  expect(await log.evaluate((element) => element.scrollTop)).toBe(0);
  expect(await log.innerText()).toContain("line 1\nline 2\n");
  expect(await log.locator(".log-row").count()).toBeLessThan(100);

  await button("Search the output").click();
  await page.keyboard.type("LINE 12345");
  await page.getByText("1 of 11", { exact: true }).waitFor();
  await page.keyboard.press("Shift+Enter");
  await expect.poll(() => log.locator("[aria-current]").textContent()).toBe("line 123459\n");
  await screenshot("search");
  await button("Latest").click();
  await log.getByText("line 200000").waitFor();

  await button("Copy the output").click();
  await page.getByText("Copied").waitFor();
  expect((await page.evaluate(() => navigator.clipboard.readText())) === whole.trimEnd()).toBe(true);
  const download = page.waitForEvent("download");
  await page.getByLabel("Download the log").click();
  expect(readFileSync(await (await download).path(), "utf8") === whole).toBe(true);
});

test("colours, progress bars and JSON are drawn, and markup in them stays text", async () => {
  const markup = "<img src=x onerror=window.ran=1><script>window.ran=1</script>";
  const project = createProject({
    "log.txt": `\x1b[31mred\nstill red\x1b[0m \x1b[1;32mgreen\x1b[0m\n10%\r50%\r100%\n${markup}\n\x1b]8;;javascript:1\x07link\x1b]8;;\x07\n`,
    "data.json": `{"id": 12345678901234567890, "title": "${markup}", "labels": [{"name": "bug"}, "cart"], "closed": null}`,
    "p.md": pipeline(shell("log", "cat log.txt"), shell("data", "cat data.json"), shell("quiet", "true")),
  });
  const { page, cell: at, button, reaches, shows, screenshot } = await openNotebook(project, "p.md");
  await button("Run all").click();
  await reaches("quiet", "succeeded");

  expect(await at("log").getByRole("log").textContent()).toBe(`red\nstill red green\n100%\n${markup}\nlink\n`);
  const colourOf = (text) =>
    at("log")
      .getByText(text)
      .evaluate((element) => getComputedStyle(element).color);
  expect(await colourOf("still red")).toBe("rgb(198, 42, 47)");
  await shows("data", `id12345678901234567890title"${markup}"`);
  await at("data")
    .getByRole("button", { name: /^0.*1 key/ })
    .click();
  await button("Copy ${data.output.labels[0].name}").waitFor();
  await screenshot("json");
  expect(await page.locator("[data-cell-output] :is(img, script, a:not([download]))").count()).toBe(0);
  expect(await page.evaluate("window.ran")).toBeUndefined();
});

test("items are filtered, looked into and retried one at a time or together", async () => {
  const project = createProject({
    "p.md": pipeline(
      shell("list", "seq -f 'src/file-%.0f.ts' 60"),
      cell(
        "each",
        "migrate over=list.lines",
        shell(
          "fix",
          'echo "$item" >> launches; echo "fixing $item"\ncase $item in *-7.ts|*-8.ts|*-59.ts) test -e mended;; esac',
        ),
      ),
    ),
  });
  await project.report("run", "p.md");
  const { page, button, reaches, shows, screenshot } = await openNotebook(project, "p.md");
  const items = () => page.locator("[data-item]").evaluateAll((rows) => rows.map((row) => row.dataset.item));
  const launches = () => project.read("launches").trim().split("\n").slice(60);

  await shows("fix", "fixing src/file-7.ts");
  expect((await items()).length).toBeLessThan(60);
  await screenshot("items");
  await page.getByLabel("Filter the items").fill("-42");
  await button("src/file-42.ts").click();
  await shows("fix", "fixing src/file-42.ts");
  await reaches("fix", "succeeded");
  await page.getByLabel("Filter the items").fill("");
  await button("3 failed").click();
  expect(await items()).toEqual(["src/file-7.ts", "src/file-8.ts", "src/file-59.ts"]);

  project.write("mended", "");
  await button("Retry src/file-8.ts").click();
  await button("Retry 2 failed").waitFor();
  expect(launches()).toEqual(["src/file-8.ts"]);
  await button("Retry 2 failed").click();
  await reaches("migrate", "succeeded");
  expect(launches().toSorted()).toEqual(["src/file-59.ts", "src/file-7.ts", "src/file-8.ts"]);
});

test("a loop shows any of its rounds, and a sub-pipeline its cells and its question", async () => {
  const project = createProject({
    "child.md": pipeline(shell("inner", "echo from inside"), cell("approval", "ok", "Go on from **inside**?")),
    "p.md": pipeline(
      cell(
        "loop",
        `green until="test.status == 'succeeded'"`,
        shell("test allow-failure", 'echo "round $iteration"; [ "$iteration" = 3 ]'),
      ),
      cell("pipeline", "sub src=./child.md"),
    ),
  });
  const { cell: at, button, reaches, shows, screenshot } = await openNotebook(project, "p.md");
  await button("Run all").click();
  await shows("test", "round 3");
  await button("Round 1").click();
  await shows("test", "round 1");
  await reaches("test", "failed");

  await shows("sub", "Go on from inside?");
  await at("sub").getByRole("button", { name: "inner" }).click();
  await shows("sub", "from inside");
  await screenshot("rounds");
  await button("Approve").click();
  await reaches("sub", "succeeded");
});

test("each worktree item has its own question and diff, and a double click answers only one", async () => {
  const source = pipeline(
    shell("list", "echo a; echo b"),
    cell(
      "each",
      "all over=list.lines worktree merge",
      shell("write", 'echo "made $item" > "$item.txt"'),
      cell("approval", "ok", "Keep $item?"),
    ),
  );
  const project = createProject({ "p.md": source }, { git: true });
  const { page, button, reaches, shows, screenshot } = await openNotebook(project, "p.md");
  await button("Run all").click();
  await button("2 waiting").waitFor();
  await button("Approve").click();
  await button("1 succeeded").waitFor();
  await button("Approve").dispatchEvent("click", { detail: 2 });
  expect(await button("Approve").isEnabled()).toBe(true);
  await button("Approve").click();
  await reaches("all", "succeeded");

  await button("b").click();
  await page.getByRole("button", { name: "1 file changed" }).click();
  await shows("all", /b\.txt.*\+made b/s);
  await screenshot("worktrees");
});

test("a failed item shows what is left in its worktree, without secrets, and a rename keeps the run", async () => {
  const source = pipeline(
    { secrets: ["KEY"] },
    shell("list", "echo a; echo once >> $HOME/listed"),
    cell("each", "all over=list.lines worktree", shell("write", 'echo "half $KEY" > half.txt; test -f $HOME/go')),
  );
  const files = { "p.md": source, "outer.md": cell("pipeline", "inner src=p.md") };
  const project = createProject(files, { git: true, env: { KEY: "hunter2-hunter2" } });
  const { page, button, reaches, shows, screenshot } = await openNotebook(project, "p.md");
  await button("Run all").click();
  await page.getByRole("button", { name: "1 file changed" }).click();
  await shows("all", "+half ***");

  await button("Actions for p").click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.getByRole("textbox", { name: "Name" }).fill("q");
  await page.keyboard.press("Enter");
  await page.getByText("#inner in outer.md").waitFor();
  await screenshot("renamed");
  await button("Update").click();
  await fileBecomes(project, "outer.md", cell("pipeline", "inner src=q.md"));
  writeFileSync(join(project.home, "go"), "");
  await button("Resume").click();
  await reaches("all", "succeeded");
  expect(readFileSync(join(project.home, "listed"), "utf8")).toBe("once\n");
});
