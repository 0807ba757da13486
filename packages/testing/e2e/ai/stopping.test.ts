import { chmodSync } from "node:fs";
import { aiProject, bash, cell, isAlive, subagent, until } from "@lanebook/testing";
import { describe, expect, test } from "vitest";

const SLEEP = "echo $PPID $$ > pids; sleep 300";

/** Starts a cell whose command never ends, and gives the ids of the CLI and of that command. */
async function startSleeper(project, options = "") {
  project.write("p.md", cell("ai", `work allow=Bash ${options}`, "Work."));
  const run = project.start(["run", "p.md", "--json"]);
  return { run, pids: (await project.waitForFile("pids")).trim().split(" ").map(Number) };
}

describe.concurrent("stopping an AI cell", () => {
  test("with Ctrl-C ends the CLI and its command, and keeps the cost so far", async () => {
    await using project = await aiProject({ Work: { tools: [bash(SLEEP)] } });
    const { run, pids } = await startSleeper(project);
    const { status, json } = await run.kill("SIGINT");
    expect([status, json.cells[0].status, json.costUsd, json.costIncomplete]).toEqual([
      130,
      "cancelled",
      0.008,
      undefined,
    ]);
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test("from another process ends a background subagent, and counts what it spent", async () => {
    await using project = await aiProject({
      Work: [{ tools: [subagent("slow", "SLOW", { background: true })] }, "Waiting."],
      SLOW: { tools: [bash(SLEEP)] },
    });
    const { run, pids } = await startSleeper(project);
    await until(() => project.activity().some(({ text }) => text === "Waiting."));
    await project.lanebook("cancel", "last");
    const { json } = await run.done;
    expect([json.cells[0].status, project.api.requests.length]).toEqual(["cancelled", 3]);
    expect(json.costUsd).toBeCloseTo(0.024, 9);
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test("by killing Lanebook leaves no process, and a cost that is marked as partial", async () => {
    await using project = await aiProject({ Work: { tools: [bash(SLEEP)] } });
    const { run, pids } = await startSleeper(project);
    await until(() => project.events().some(({ progress }) => progress?.type === "usage"));
    await run.kill("SIGKILL");
    await until(() => !pids.some(isAlive));
    const { cells } = await project.report("show", "last");
    expect(cells.work).toMatchObject({ status: "interrupted", costUsd: 0.008, costIncomplete: true });
  });

  test.for([
    ["SIGINT", /Claude Code/],
    ["SIGTERM", /exited with 143 before it had finished/],
    ["SIGKILL", /was ended by SIGKILL before it had finished/],
  ])("by sending the CLI %s fails it", async ([signal, reason]) => {
    await using project = await aiProject({ Work: { tools: [bash(SLEEP)] } });
    const { run, pids } = await startSleeper(project);
    process.kill(pids[0], signal);
    const { json } = await run.done;
    expect(json.cells[0]).toMatchObject({ status: "failed", reason: expect.stringMatching(reason) });
    expect(json.costUsd).not.toBe(0);
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test("happens anyway when the CLI hangs after its answer", async () => {
    await using project = await aiProject({ Work: "Finished." });
    // The real CLI, less its word that it is idle, behind a wrapper that never exits.
    const wrapper = `#!/bin/bash\n"${project.env.LANEBOOK_CLAUDE}" "$@" | grep --line-buffered -v '"idle"'\nexec sleep 300\n`;
    project.env.LANEBOOK_CLAUDE = project.write("wrapper", wrapper);
    chmodSync(project.env.LANEBOOK_CLAUDE, 0o755);
    const { cells } = await project.run(cell("ai", "work", "Work."));
    expect(cells.work).toMatchObject({ status: "succeeded", output: "Finished.", costUsd: 0.008 });
  });

  test("names a background command that Claude left running", async () => {
    const background = { name: "Bash", input: { command: SLEEP, run_in_background: true } };
    await using project = await aiProject({
      Work: [{ tools: [background] }, async () => (await project.waitForFile("pids"), { tools: [bash("touch used")] })],
    });
    const { run, pids } = await startSleeper(project);
    expect((await run.done).json.cells[0].warnings).toEqual([
      expect.stringContaining("background command that was still running"),
    ]);
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test.for([{ run_in_background: true }, { timeout: 1000 }])(
    "waits for a command that Claude waits for: %o",
    async (how) => {
      const command = "node -e 'setInterval(() => fs.existsSync(`go`) && process.exit(), 20)'";
      await using project = await aiProject({
        Work: [{ tools: [{ name: "Bash", input: { command, ...how } }] }, "Waiting.", "It passed."],
      });
      const run = project.run(cell("ai", "work allow=Bash", "Work."));
      await project.api.requested("Work", 1);
      await until(() => project.events().some(({ progress }) => progress?.usage?.costUsd === 0.016));
      project.write("go", "");
      expect((await run).cells.work).toMatchObject({ status: "succeeded", output: "It passed." });
    },
  );

  test("is no success while Claude waits for a command", async () => {
    const background = { name: "Bash", input: { command: SLEEP, run_in_background: true } };
    await using project = await aiProject({ Work: [{ tools: [background] }, "Waiting."] });
    const { run, pids } = await startSleeper(project);
    await until(() => project.events().some(({ progress }) => progress?.usage?.costUsd === 0.016));
    await run.kill("SIGINT");
    expect((await run.done).json.cells[0]).toMatchObject({ status: "cancelled", costUsd: 0.016 });
    expect(pids.filter(isAlive)).toEqual([]);
  });
});
