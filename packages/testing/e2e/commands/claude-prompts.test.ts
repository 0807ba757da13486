import { aiProject, bash, cell, tool } from "@lanebook/testing";
import { expect, test } from "vitest";

test("on a terminal, Claude's tool prompts and questions go to the person, and its words stay words", async () => {
  const options = ["Red", "Blue", "Green"].map((label) => ({ label, description: `Paint it ${label}` }));
  const question = { question: "Which colours?", header: "Colours", multiSelect: true, options };
  await using project = await aiProject({
    Work: [
      { tools: [bash("touch allowed")] },
      { tools: [bash("touch denied")] },
      { tools: [tool("AskUserQuestion", { questions: [question] })] },
      ({ toolResults }) => `Heard \x1b[2J${toolResults[0]}`,
    ],
  });
  project.write("p.md", cell("ai", "work", "Work."));
  const terminal = project.terminal(["run", "p.md"], { columns: 200 });
  for (const [asked, typed] of [
    [/command: touch allowed[^]*› ?$/, "y"],
    [/command: touch denied[^]*› ?$/, "t"],
    [/What should Claude do\? › ?$/, "ask me first"],
    [/Which colours\?[^]*› ?$/, "1, green"],
  ] as const) {
    await terminal.waitFor(asked);
    terminal.type(`${typed}\r`);
  }
  const { status, stdout } = await terminal.done;
  expect(status).toBe(0);
  expect(terminal.text()).toMatch(/They said: ask me first[^]*Heard .*Red, Green[^]*Run \S+ .*\$0\.\d+/);
  expect(stdout).not.toContain("\x1b[2J");
  expect([project.exists("allowed"), project.exists("denied")]).toEqual([true, false]);
});
