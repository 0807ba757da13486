import { cell, createProject, pipeline, shell } from "@lanebook/testing";
import { expect, test } from "vitest";

const ASKS = pipeline(cell("approval", "ok", "Ship it?"), shell("ship", "touch shipped"));
const PROMPT = /› ?$/;

test("a running cell has a live line, which gives way to its result", async () => {
  const project = createProject();
  const gate = project.gate("a");
  project.write("p.md", shell("build", `echo one; printf '10%%\\r50%%'\n${gate.script}`));
  const terminal = project.terminal(["run", "p.md"]);
  await terminal.waitFor(/build │ one\n\n. build \d+s {2}50%\n +0 of 1 cell/);
  gate.release();
  expect((await terminal.done).status).toBe(0);
  expect(terminal.text()).toMatch(/^p {2}run \S+\nbuild │ one\nbuild │ 50%\nbuild ✓ done .*\n\n✓ Run \S+ succeeded.*$/);
});

test("many items fit a small terminal, leave nothing behind, and NO_COLOR is honoured", async () => {
  const project = createProject();
  const gate = project.gate("item");
  const each = cell("each", "a-rather-long-name over=list.lines", shell("work", gate.script));
  project.write("p.md", pipeline(shell("list", "seq 30"), each));
  const terminal = project.terminal(["run", "p.md"], { columns: 30, rows: 8, env: { NO_COLOR: "1" } });
  await terminal.waitFor(/and \d+ more/);
  gate.release();
  const { status, stdout } = await terminal.done;
  expect(status).toBe(0);
  expect(terminal.text()).not.toMatch(/more|[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]/);
  expect(stdout.split("\x1b[").filter((sequence) => /^[\d;]*m/.test(sequence))).toEqual([]);
});

test("titles, output and questions cannot drive the terminal", async () => {
  const source = pipeline(
    shell("a", String.raw`printf 'shown\033[2J\033]0;title\007\n'`).replace("{", "[Ti\x1bctle]{"),
    cell("approval", "ok", "${a.output}"),
  );
  const terminal = createProject({ "p.md": source }).terminal(["run", "p.md"]);
  await terminal.waitFor("shown␛[2J␛]0;title␇");
  expect(terminal.text()).toContain("Ti␛ctle");
  for (const sequence of ["\x1b[2J", "\x1b]0", "\x1bc"]) expect(terminal.stdout).not.toContain(sequence);
});

test("missing inputs are asked for, until they fit", async () => {
  const inputs = {
    env: { choices: ["dev", "prod"] },
    count: { type: "number" },
    given: {},
    who: { description: "Who?" },
  };
  const project = createProject({ "p.md": pipeline({ inputs }, shell("a", 'echo "$env $count $given $who"')) });
  const terminal = project.terminal(["run", "p.md", "--input", "given=g"]);
  for (const [asked, typed] of [
    [/env ›/, "2"],
    [/count ›/, "many"],
    [/a number\.\ncount ›/, "3"],
    [/who ›/, "it's me"],
  ] as const) {
    await terminal.waitFor(asked);
    terminal.type(`${typed}\r`);
  }
  await terminal.waitFor("prod 3 g it's me");
  expect((await terminal.done).status).toBe(0);
});

test.each([
  ["y", 0],
  ["n", 2],
])("a dirty tree is asked about before a commit, and %s ends with %i", async (typed, status) => {
  const project = createProject({ "p.md": cell("git", "save action=commit", "Save") }, { git: true });
  project.write("stray.txt", "mine");
  const terminal = project.terminal(["run", "p.md"]);
  await terminal.waitFor(/stray\.txt[^]*\[y\/n\] ›/);
  terminal.type(`${typed}\r`);
  expect((await terminal.done).status).toBe(status);
  expect(project.git("ls-files", "stray.txt")).toBe(status === 0 ? "stray.txt" : "");
});

test("keys pressed before an approval, and Enter alone, decide nothing", async () => {
  const project = createProject();
  const gate = project.gate("a");
  project.write("p.md", pipeline(shell("a", gate.script), ASKS));
  const terminal = project.terminal(["run", "p.md"]);
  await gate.reached();
  terminal.type("y\ry");
  gate.release();
  await terminal.waitFor(PROMPT);
  terminal.type("\r");
  await terminal.waitFor(/Type one of.*\n.*› ?$/);
  expect(project.exists("shipped")).toBe(false);
  terminal.type("y\r");
  expect((await terminal.done).status).toBe(0);
});

test.each([
  ["n\r", 1],
  ["l\r", 3],
  ["\x04", 3],
  ["\x03", 130],
])("at an approval, %j ships nothing and ends with %i", async (keys, status) => {
  const project = createProject({ "p.md": ASKS });
  const terminal = project.terminal(["run", "p.md"]);
  await terminal.waitFor(PROMPT);
  terminal.type(keys);
  expect((await terminal.done).status).toBe(status);
  expect(project.exists("shipped")).toBe(false);
});

test("an approval shows the diff, takes a note for a revision, and then a choice", async () => {
  const source = pipeline(
    shell("draft", "echo line >> notes; grep -c . notes"),
    cell("approval", "ok critiques=draft diff", "Draft ${draft.output}?"),
    cell("approval", "when choices=now,tonight", "When?"),
  );
  const project = createProject({ "p.md": source, notes: "" }, { git: true });
  const terminal = project.terminal(["run", "p.md"]);
  await terminal.waitFor(/Draft 1\?[^]*\+line[^]*› ?$/);
  terminal.type("r\r");
  await terminal.waitFor("What should change?");
  terminal.type("longer\r");
  await terminal.waitFor(/Draft 2\?[^]*› ?$/);
  terminal.type("y\r");
  await terminal.waitFor(/tonight[^]*› ?$/);
  terminal.type("2\r");
  expect((await terminal.done).status).toBe(0);
  expect((await project.report("show", "last")).report.cells.at(-1)).toMatchObject({ id: "when", output: "tonight" });
});

test("an answer from another process closes the prompt", async () => {
  const project = createProject({ "p.md": ASKS });
  const terminal = project.terminal(["run", "p.md"]);
  await terminal.waitFor(PROMPT);
  expect((await project.lanebook("approve", "last", "ok")).status).toBe(0);
  expect((await terminal.done).status).toBe(0);
  expect(terminal.text()).not.toContain("›");
  expect(project.exists("shipped")).toBe(true);
});

test("an interactive cell gets the keys and the terminal's size", async () => {
  const source = pipeline(
    shell("ask interactive", 'read -r -p "Name? " name; echo "hi $name $(stty size)"'),
    shell("b", "echo next"),
  );
  const terminal = createProject({ "p.md": source }).terminal(["run", "p.md"], { columns: 91, rows: 21 });
  await terminal.waitFor("Name?");
  terminal.type("Zoë\r");
  expect((await terminal.done).status).toBe(0);
  expect(terminal.text()).toMatch(/Name\? Zoë\nhi Zoë 21 91\nask ✓.*\nb +│ next/);
});
