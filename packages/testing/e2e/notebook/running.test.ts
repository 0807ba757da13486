import { cell, createProject, isAlive, pipeline, shell, until } from "@lanebook/testing";
import { openNotebook, startKernel } from "@lanebook/testing/browser";
import { expect, test } from "vitest";
import { fileBecomes, keys } from "./writing.ts";

test("a pipeline is run, fails, is fixed and resumed, and keeps what had finished", async () => {
  const project = createProject({
    "ship.md": pipeline(
      { inputs: { who: { description: "Whom to greet" } }, variables: { BASE: "main" } },
      "# Ship it\n",
      shell("greet", 'echo ran >> launches\necho "hello $who"'),
      shell("check retry=1 retry-delay=1ms", 'echo "checking ${greet.output}"\nexit 3'),
      shell("deploy", "echo deployed"),
    ),
  });
  const { page, cell, button, reaches, shows, screenshot } = await openNotebook(project, "ship.md");

  await button("Run all").click();
  await page.getByRole("dialog").getByLabel("who").fill("<b>world</b>");
  await screenshot("inputs");
  await page.keyboard.press("Enter");
  await reaches("deploy", "blocked");
  await shows("check", /Attempt.*checking hello <b>world<\/b>.*Exited with 3/s);
  await screenshot("failed");

  // The fix is typed and not yet saved when Resume is pressed.
  await cell("check").getByText("exit 3").click();
  await cell("check").locator(".cm-content").waitFor();
  await page.keyboard.press("Control+End");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("0");
  await button("Resume").click();
  await shows("deploy", "deployed");
  await reaches("deploy", "succeeded");
  expect(project.read("launches")).toBe("ran\n");
  expect((await project.report("show", "last")).report.status).toBe("succeeded");

  await page.reload();
  await shows("greet", "hello <b>world</b>");
  expect(await page.getByLabel("who").inputValue()).toBe("<b>world</b>");
});

test("an edit marks its cell and those after it stale, and only they are run again", async () => {
  const source = pipeline(...["a", "b", "c"].map((id) => shell(id, `echo ${id} >> launches; echo first`)));
  const project = createProject({ "p.md": source });
  await project.report("run", "p.md");
  const { page, cell, button, reaches, shows, screenshot } = await openNotebook(project, "p.md");
  await reaches("c", "succeeded");

  await cell("b").getByText("launches").click();
  await cell("b").locator(".cm-content").waitFor();
  await page.keyboard.press("Control+End");
  await page.keyboard.type(" again");
  await cell("b")
    .getByText(/Stale: .*edited/)
    .waitFor();
  await cell("c")
    .getByText(/Stale: .*b/)
    .waitFor();
  expect(await cell("a").getByText("Stale").count()).toBe(0);
  await screenshot("stale");

  await button("Other ways to run").click();
  await page.getByRole("menuitem", { name: "Run what is stale" }).click();
  await shows("b", "first again");
  await page.getByText("Stale:").first().waitFor({ state: "detached" });
  await until(() => project.read("launches") === "a\nb\nc\nb\nc\n");
  await reaches("a", "succeeded");
});

test("Shift+Enter queues cells behind each other, and a failure empties the queue", async () => {
  const project = createProject();
  const gate = project.gate("slow");
  project.write(
    "p.md",
    pipeline(
      shell("slow", `${gate.script}\necho 41`),
      shell("next", 'echo "got ${slow.output}"; false'),
      shell("last", "touch ran"),
    ),
  );
  const { page, cell, button, reaches, shows, screenshot } = await openNotebook(project, "p.md");

  await button("Run cell", "next").click();
  await page.getByRole("dialog").getByText("next needs the result of slow").waitFor();
  await screenshot("missing-result");
  await button("Cancel").click();

  await cell("slow").locator(".kind-badge").click();
  for (let cells = 0; cells < 3; cells++) await page.keyboard.press("Shift+Enter");
  await reaches("slow", "running");
  await cell("last").getByText("queued").waitFor();
  await screenshot("queued");
  gate.release();
  await shows("next", "got 41");
  await page.getByText("1 queued cell did not run").waitFor();
  await reaches("slow", "succeeded");
  expect(project.exists("ran")).toBe(false);
});

test("a run started in a terminal shows live, in more tabs than HTTP would allow, and stops from one", async () => {
  const project = createProject();
  const gate = project.gate("work");
  project.write(
    "p.md",
    pipeline(shell("work", `echo under way\n${gate.script}`), shell("tidy on=always", "echo tidied")),
  );
  const { page, context, button, reaches, shows, screenshot } = await openNotebook(project, "p.md");
  // Each socket stands for a tab, as they all count against one limit.
  await page.evaluate(() => {
    (window as any).tabs = Array.from({ length: 12 }, () => new WebSocket(`ws://${location.host}/api/stream`));
  });

  const cli = project.start(["run", "p.md"]);
  await shows("work", "under way");
  await page.getByRole("navigation").getByTitle("p.md").getByRole("img", { name: "running" }).waitFor();
  await screenshot("running");
  const late = await context.newPage();
  await late.goto(page.url());
  await late.locator("[data-cell-output]").getByText("under way").waitFor();
  await late.close();

  await button("Stop").click();
  expect((await cli.done).status).toBe(130);
  await reaches("work", "cancelled");
  await shows("tidy", "tidied");
  await screenshot("cancelled");
  expect(gate.pids.some(isAlive)).toBe(false);
});

test("an approval shows its diff, raises a notification, and takes a revision, a choice and a note", async () => {
  const project = createProject(
    {
      "cart.js": "export const total = 1;\n",
      "p.md": pipeline(
        shell(
          "draft",
          'echo x >> "$HOME/tries"; echo "the plan has $(grep -c x "$HOME/tries") steps"\necho "export const total = 2;" > cart.js',
        ),
        cell("approval", "ok critiques=draft diff", "Ship **this**? ${draft.output}"),
        cell("approval", "where choices=staging,production", "Where to?"),
        shell("ship", 'echo "to ${where.output}: ${where.note}"'),
      ),
    },
    { git: true },
  );
  const { page, cell: at, button, reaches, shows, screenshot } = await openNotebook(project, "p.md");
  await page.evaluate(() => {
    const raised = ((window as any).raised = [] as string[]);
    (window as any).Notification = class extends EventTarget {
      static permission = "granted";
      constructor(title, { body }) {
        super();
        raised.push(`${title}: ${body}`);
      }
      close() {}
    };
  });

  await button("Run all").click();
  await reaches("ok", "waiting");
  await shows("ok", /the plan has 1 steps.*cart\.js.*\+export const total = 2;/s);
  expect(await page.evaluate("raised")).toEqual([expect.stringMatching(/^p is waiting for you: ok: Ship/)]);
  expect(await button("Revise").isDisabled()).toBe(true);
  await screenshot("approval");

  await at("ok").getByLabel("Note").fill("One more step");
  await button("Revise").click();
  await shows("draft", /One more step.*the plan has 2 steps/s);
  await button("Changes from version 1").click();
  expect(await at("draft").locator("del, ins").allTextContents()).toEqual(["1", "2"]);
  await shows("ok", "the plan has 2 steps");
  await button("Approve", "ok").click();
  await reaches("where", "waiting");
  expect(await button("Approve").isDisabled()).toBe(true);
  await page.getByLabel("production").check();
  await screenshot("choices");
  await at("where").getByLabel("Note").fill("Go");
  await button("Approve").click();
  await shows("ship", "to production: Go");
  await screenshot("approved");
});

test("a run that was parked in a terminal is answered here, and a commit asks before it takes other changes", async () => {
  const source = pipeline(cell("approval", "ok", "Commit?"), cell("git", "save action=commit", "Save"));
  const project = createProject({ "p.md": source }, { git: true });
  expect((await project.report("run", "p.md")).status).toBe(3);
  const { page, button, reaches, shows, screenshot } = await openNotebook(project, "p.md");
  await reaches("ok", "waiting");
  project.write("p.md", source.replace("Save", "Save it"));
  await shows("ok", "edited since this run began");
  await button("Reject").click();
  await shows("ok", "Rejected by");
  await reaches("save", "blocked");

  project.write("mine.txt", "unfinished");
  await button("Run all").click();
  await page.getByRole("dialog").getByText("mine.txt").waitFor();
  await screenshot("dirty-tree");
  await button("Run anyway").click();
  await button("Approve").click();
  await reaches("save", "succeeded");
  expect(project.git("status", "--short")).toBe("");
});

test("a background cell lives until it is stopped, and an interactive one has a terminal", async () => {
  const project = createProject({
    "p.md": pipeline(
      shell("serve background", "echo $$ >> pids; echo listening; exec sleep 600"),
      shell("ask interactive", 'read -p "Name? " name; echo "Hello, $name"'),
    ),
  });
  const { page, cell, button, reaches, shows, screenshot } = await openNotebook(project, "p.md");
  const pids = () => project.read("pids").trim().split("\n").map(Number);
  await button("Run cell", "serve").click();
  await button("End its processes").waitFor();
  await shows("serve", "listening");
  await button("Run cell", "serve").click();
  await until(() => pids().length === 2);
  expect(pids().map(isAlive)).toEqual([false, true]);

  await button("Run cell", "ask").click();
  await cell("ask").locator(".xterm").getByText("Name?").waitFor();
  await page.keyboard.type("Ada");
  await cell("ask").getByText("Name? Ada").waitFor();
  await screenshot("terminal");
  await page.keyboard.press("Enter");
  await reaches("ask", "succeeded");
  await shows("ask", "Hello, Ada");

  await page.locator("[data-run-status=succeeded]").waitFor();
  await button("Stop").click();
  await until(() => !pids().some(isAlive));
});

test("a run outlives its tab, and reads as interrupted once a killed kernel is back", async () => {
  const project = createProject();
  const [first, second] = [project.gate("first"), project.gate("second")];
  project.write("p.md", pipeline(shell("first", `${first.script}\necho unseen`), shell("second", second.script)));
  const { page, context, kernel, button, reaches, shows, screenshot } = await openNotebook(project, "p.md");
  await button("Run all").click();
  await first.reached();
  const address = page.url();
  await page.goto("about:blank");
  first.release();
  await second.reached();
  await page.goto(address);
  await shows("first", "unseen");
  await reaches("second", "running");

  await kernel.process.kill("SIGKILL");
  await page.locator("[data-connection=disconnected]").waitFor();
  await screenshot("disconnected");
  const restarted = await startKernel(project, "p.md", kernel.port);
  await page.locator("[data-connection=locked]").waitFor();
  await context.request.get(restarted.url);
  await reaches("second", "interrupted");
  await screenshot("interrupted");
  second.release();
  await button("Resume").click();
  await reaches("second", "succeeded");
  expect(first.launches).toBe(1);
});

test("a cell's menu runs up to it, and from it", async () => {
  const step = (id, input = "") => shell(id, `echo ${id}${input} | tee -a ran`);
  const project = createProject({ "p.md": pipeline(step("a"), step("b", "${a.output}"), step("c", "${b.output}")) });
  const { page, button, reaches } = await openNotebook(project, "p.md");
  for (const [choice, last] of [
    ["Run up to here", "b"],
    ["Run from here", "c"],
  ]) {
    await button("Cell actions", "b").click();
    await page.getByRole("menuitem", { name: choice }).click();
    await reaches(last, "succeeded");
  }
  expect(project.read("ran")).toBe("a\nba\nba\ncba\n");
});

test("output far below the fold is all there, and Shift+Enter goes on past the last cell", async () => {
  const source = pipeline(...Array.from({ length: 80 }, () => "Words.\n"), shell("far", "seq 500; echo late >&2"));
  const project = createProject({ "p.md": source });
  const { page, cell, button, shows } = await openNotebook(project, "p.md");
  await button("Run all").click();
  await shows("far", /1\s2\s3\s.*500/s);
  await shows("far", "late");

  await cell("far").locator(".kind-badge").click();
  await keys(page, "{Shift+Enter}added");
  await fileBecomes(project, "p.md", `${source}\nadded\n`);
});

test("Alt+Enter runs a cell and starts the next", async () => {
  const project = createProject({ "p.md": pipeline(shell("a", "echo first")) });
  const { page, cell, shows } = await openNotebook(project, "p.md");
  await cell("a").getByRole("textbox").click();
  await keys(page, "{Alt+Enter}echo second{Control+Enter}");
  await shows("a", "first");
  await shows("shell", "second");
});

test("a resume names the cells of a loop that it repeats", async () => {
  const loop = cell("loop", `green max=1 until="try.status == 'succeeded'"`, shell("try allow-failure", "test -e ok"));
  const project = createProject({ "p.md": pipeline(loop) });
  await project.report("run", "p.md");
  const { page, button } = await openNotebook(project, "p.md");
  await button("Resume").click();
  await page.locator("[data-sonner-toast]", { hasText: /Resuming with 1 cell.*try/ }).waitFor();
});

test("a resume asks whether to take a value that was typed since the run", async () => {
  const source = pipeline(
    { inputs: { host: {} } },
    shell("first", "echo ran >> launches"),
    shell("ping", 'echo "$host" >> hosts; test "$host" = good'),
  );
  const project = createProject({ "p.md": source });
  await project.report("run", "p.md", "--input", "host=bad");
  const { page, button, reaches, screenshot } = await openNotebook(project, "p.md");
  await page.getByLabel("host").fill("good");
  await button("Resume").click();
  await page.getByRole("row", { name: "host bad good" }).waitFor();
  await screenshot("values");
  await button("Keep the run's values").click();
  await until(() => project.read("hosts") === "bad\nbad\n");
  await reaches("ping", "failed");

  await button("Resume").click();
  await button("Use the new values").click();
  await reaches("ping", "succeeded");
  expect(project.read("launches")).toBe("ran\n");
});

test("a parked run follows the person to another branch only once they agree", async () => {
  const steps = [cell("approval", "ok", "Go?"), shell("edit", "touch x"), cell("git", "commit action=commit", "Add x")];
  const project = createProject({ "p.md": pipeline(...steps) }, { git: true });
  await project.report("run", "p.md");
  project.git("switch", "-c", "elsewhere");
  const { page, button, reaches, screenshot } = await openNotebook(project, "p.md");
  await button("Approve").click();
  await page.getByRole("dialog").getByText("now on elsewhere").waitFor();
  await screenshot("branch");
  await button("Resume on this branch").click();
  await page.locator("[data-sonner-toast]", { hasText: "Resuming" }).waitFor();
  await button("Approve").click();
  await reaches("commit", "succeeded");
  expect(project.git("log", "-1", "--format=%s", "elsewhere")).toContain("Add x");
});

test("Ctrl+Enter in a cell's id takes the new id, and runs nothing under the old one", async () => {
  const project = createProject({ "p.md": pipeline(shell("a", "true")) });
  const { page, cell, reaches } = await openNotebook(project, "p.md");
  await cell("a").getByText("#a").click();
  await keys(page, "b{Control+Enter}{Control+Enter}");
  await reaches("b", "succeeded");
});
