import { aiProject, bash, cell, subagent, tool, until, writeFile } from "@lanebook/testing";
import { describe, expect, test } from "vitest";

const pipelineFile = { "p.md": cell("ai", "work", "Work.") };

describe.concurrent("on a terminal, a person", () => {
  test("allows a subagent's tool and answers Claude's question", async () => {
    const options = ["Red", "Blue"].map((label) => ({ label, description: "A colour" }));
    const questions = [{ question: "Which colour?", header: "Colour", multiSelect: false, options }];
    await using project = await aiProject(
      {
        Work: [
          { tools: [subagent("writer", "WRITE")] },
          { tools: [tool("AskUserQuestion", { questions })] },
          ({ toolResults }) => toolResults[0],
        ],
        WRITE: { tools: [writeFile("made.txt", "x")] },
      },
      pipelineFile,
    );
    const run = project.terminal(["run", "p.md"]);
    await run.waitFor(/A subagent wants to use Write[^]*›/);
    run.type("y\r");
    await run.waitFor(/Which colour\?[^]*›/);
    run.type("2\r");
    expect((await run.done).status).toBe(0);
    expect(project.read("made.txt")).toBe("x");
    expect((await project.report("show", "last")).cells.work.output).toContain('"Which colour?"="Blue"');
  });

  test("denies a tool, and the cell fails when Claude then gives up", async () => {
    await using project = await aiProject(
      { Work: [{ tools: [bash("touch made.txt")] }, "I could not."] },
      pipelineFile,
    );
    const run = project.terminal(["run", "p.md"]);
    await run.waitFor(/Claude wants to use Bash[^]*›/);
    run.type("n\r");
    expect((await run.done).status).toBe(1);
    expect(run.text()).toContain("Bash touch made.txt was denied");
    expect(project.exists("made.txt")).toBe(false);
  });

  test("cancels at a prompt, and the tool does not run", async () => {
    await using project = await aiProject({ Work: { tools: [bash("touch made.txt")] } }, pipelineFile);
    const run = project.terminal(["run", "p.md"]);
    await run.waitFor(/Claude wants to use Bash[^]*›/);
    run.type("\x03");
    expect((await run.done).status).toBe(130);
    expect([project.exists("made.txt"), project.api.requests.length]).toEqual([false, 1]);
  });

  test("turns Claude to another way from another process, and the cell succeeds with a warning", async () => {
    await using project = await aiProject({ Work: [{ tools: [bash("touch made.txt")] }, "Printed."] }, pipelineFile);
    const run = project.terminal(["run", "p.md"]);
    await until(() => project.events().some(({ type }) => type === "question-asked"));
    await project.lanebook("reject", "last", "work", "--note", "only print it");
    expect((await run.done).status).toBe(0);
    expect(project.api.requests[1].toolResults[0]).toContain("only print it");
    expect((await project.report("show", "last")).cells.work.warnings).toEqual(["Bash touch made.txt was denied"]);
  });
});
