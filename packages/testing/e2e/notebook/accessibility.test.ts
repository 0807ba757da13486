import { join } from "node:path";
import { bash, cell, createProject, pipeline, shell, startStandIn, subagent } from "@lanebook/testing";
import { expectAccessible, openNotebook } from "@lanebook/testing/browser";
import { test } from "vitest";
import { clickAt, keys, saveState } from "./writing.ts";

const SLOW = { timeout: 180_000 };
const TRANSCRIPT = join(
  import.meta.dirname,
  "../../../lanes/src/agents/fixtures/00000000-0000-4000-8000-000000000001.jsonl",
);

const PROSE = `# Release

Some *words*, \`code\` and [a link](other.md).

- [ ] A task

| Name | Use |
| --- | --- |
| one | two |
`;

async function tour(project, file?) {
  const notebook = await openNotebook(project, file);
  const { page } = notebook;
  const check = (name) => expectAccessible(page, name);
  /** Checks the dialog or menu that `opener` opens, and closes it. */
  async function checkOpened(name, opener, role: "dialog" | "menu" = "dialog") {
    await (typeof opener === "string" ? page.keyboard.press(opener) : opener.click());
    await page.getByRole(role).waitFor();
    await check(name);
    await page.keyboard.press("Escape");
    await page.getByRole(role).waitFor({ state: "detached" });
  }
  return { ...notebook, check, checkOpened };
}

test("writing a pipeline", SLOW, async () => {
  const source = pipeline(
    { inputs: { who: { default: "world" } }, defaults: { timeout: "1m" }, requires: ["no-such-program"] },
    PROSE,
    shell("greet retry=1", '# A comment\necho "hello $who" 1'),
    cell("parallel", "both", cell("ai", "plan", "Plan ${greet.output}"), cell("git", "save action=commit", "Save")),
    cell("loop", "again max=2", cell("approval", "ok retyr=1", "Go on?")),
    cell("pipeline", "sub src=missing.md"),
  );
  const project = createProject({ "p.md": source });
  const { page, cell: at, button, check, checkOpened } = await tour(project, "p.md");
  await button("3 problems").waitFor();
  await check("a document");
  await checkOpened("the palette", "Control+k");
  await checkOpened("the keys", "?");
  await checkOpened("the problems", button("3 problems"));
  await checkOpened("the pipeline's settings", page.getByTitle("Pipeline settings"));
  await checkOpened("the insert menu", button("More"));
  await checkOpened("a cell's options", at("plan").getByRole("button", { name: /options/i }));
  await checkOpened("a cell's menu", button("Cell actions", "greet"), "menu");
  await checkOpened("a refused run", button("Run all"));
  await checkOpened("a new pipeline", button("New pipeline"));
  await page.getByRole("navigation").getByTitle("p.md").hover();
  await button("Actions for p").click();
  await checkOpened("deleting a pipeline", page.getByRole("menuitem", { name: "Delete…" }));

  await at("greet").getByText("A comment").click();
  await page.locator(".cm-focused").waitFor();
  await check("editing code");
  await button("Source").click();
  await page.locator(".source-view .cm-content").waitFor();
  await check("the source");
  await button("Source").click();

  await page.route("**/api/files/save", (route) => route.abort("connectionrefused"));
  await clickAt(page, "Some| ");
  await keys(page, "x{Shift+Home}");
  await page.getByRole("toolbar").waitFor();
  await check("editing prose");
  project.write("p.md", source.replace("Some", "Other"));
  await saveState(page, "conflict");
  await checkOpened("a conflict", button("Compare and resolve"));
  await button("Graph").click();
  await page.locator("[data-layered]").waitFor();
  await check("the graph, and a conflict's notice");
});

test("running a pipeline, and looking back on it", SLOW, async () => {
  await using api = await startStandIn({
    Review: [{ tools: [subagent("Find the callers", "List them")] }, { tools: [bash("touch x")] }, "It is **fine**."],
    "List them": "There is one.",
  });
  const source = pipeline(
    { inputs: { who: {} } },
    shell(
      "log",
      String.raw`seq 200; for n in 0 1 2 3 4 5 6 7; do printf '\033[3%smcolour\033[9%sm bright\033[0m\n' $n $n; done`,
    ),
    shell("list", `echo '["a", {"b": 1}]'; echo changed > file.txt`),
    cell("each", "all over=list.output", shell("item", "echo $item")),
    cell("ai", "review", "Review"),
    cell("approval", "ok diff choices=now,later", "Ship **this**?"),
    shell("fail retry=1 retry-delay=1ms", "echo no >&2; exit 3"),
    shell("never", "true"),
  );
  const project = createProject({ "p.md": source, "file.txt": "first\n" }, { git: true, env: api.env });
  const { page, kernel, cell: at, button, reaches, shows, check, checkOpened } = await tour(project, "p.md");
  await button("Run all").click();
  await page.getByRole("dialog").getByLabel("who").fill("world");
  await check("starting a run");
  await page.keyboard.press("Enter");
  await shows("review", "Claude asks to run");
  await check("a permission");
  await button("Allow").click();
  await shows("ok", "+changed");
  await at("review").getByRole("button", { name: "Find the callers" }).first().click();
  await check("an approval");
  await at("ok").getByText("now", { exact: true }).click();
  await button("Approve").click();
  await reaches("never", "blocked");
  await button("Graph").click();
  await page.locator("[data-layered]").waitFor();
  await check("a failed run and its graph");
  await button("Timeline").click();
  await page.locator(".timeline-bar[data-node-id=ok]").first().press("Enter");
  await check("the timeline");
  await checkOpened("the export menu", button("Export"), "menu");

  await page.getByRole("link", { name: "Costs" }).click();
  await page.getByRole("region", { name: "By model" }).waitFor();
  await check("the costs");
  await project.report("run", "p.md", "--to", "list", "--input", "who=you");
  await page.getByRole("link", { name: "History" }).click();
  for (const box of [0, 1])
    await page
      .getByLabel(/^Compare run/)
      .nth(box)
      .check();
  await check("the history");
  await button("Compare").click();
  await page.getByLabel("Only those").waitFor();
  await check("a comparison");
  await page.goto(`${kernel.origin}/run/${(await project.lanebook("runs", "--json")).json[1].run}`);
  await reaches("never", "blocked");
  await check("a past run");
  await page.getByRole("tab", { name: "Steps" }).click();
  await page.getByRole("tabpanel", { name: "fail" }).waitFor();
  await check("a past run's steps");
});

test("the project's pages", SLOW, async () => {
  const project = createProject({
    "p.md": pipeline({ triggers: { schedule: "0 3 * * *", webhook: true } }, shell("a", "true")),
    ".claude/agents/reviewer.md": "---\nname: reviewer\ndescription: Reviews\n---\nReview it.\n",
  });
  const { page, kernel, context, button, check, checkOpened } = await tour(project);
  const goTo = (name) => page.getByRole("navigation").getByRole("link", { name, exact: true }).click();
  await kernel.fetch("/faults", { during: "/", detail: "Error: a fault\n  at somewhere" });
  await kernel.fetch("/settings", { name: "issueTracker", text: "https://tracker.example/issues" });
  await page.getByRole("heading", { name: "Pipelines", level: 1 }).waitFor();
  await check("the home page");
  await checkOpened("importing", button("Import…"));
  for (const link of await page.locator(".sidebar section:last-child a").all()) {
    await link.click();
    const name = await link.innerText();
    await page.getByRole("main").getByRole("heading").first().waitFor();
    await page.locator(".spinner").waitFor({ state: "detached" });
    await check(name);
  }
  await goTo("Templates");
  await page.locator("[data-template=research] a").click();
  await page.locator("[data-node-id]").first().waitFor();
  await check("a template");
  await checkOpened("copying a template", button("Copy into the project…"));
  await goTo("Templates");
  await button("Describe it").click();
  await button("Draft it").waitFor();
  await check("describing a pipeline");
  await goTo("Agents");
  await page.locator("[data-agent=reviewer]").getByText("Reviews").click();
  await page.getByLabel("Agent file").waitFor();
  await check("an agent");
  await checkOpened("deleting an agent", button("Delete…"));
  await goTo("Errors");
  await page.locator("[data-fault] summary").click();
  await checkOpened("a fault's report", button("Report…"));
  await checkOpened("clearing the log", button("Clear"));

  await context.clearCookies();
  await page.goto(`${kernel.origin}/nowhere`);
  await button("Sign in").waitFor();
  await check("signing in, on a page that is not there");
  const [url] = await project
    .start(["trace", TRANSCRIPT, "--open", "--no-browser", "--port", "0"])
    .waitFor(/^http:\S+(?=\n)/m);
  await page.goto(url);
  await page.locator("[data-node-id]").first().click();
  await check("a transcript");
});
