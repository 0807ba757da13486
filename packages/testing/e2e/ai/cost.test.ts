import { aiProject, cell, pipeline, shell, subagent, tool, until } from "@lanebook/testing";
import { describe, expect, test } from "vitest";

const ai = (head, prompt) => cell("ai", head, prompt);
const read = { tools: [tool("Read", { file_path: "pipeline.md" })] };
const endless = Array.from({ length: 50 }, () => read);

describe.concurrent("each dollar is counted once", () => {
  test("across retries, forks, sub-pipelines and cache hits, in the run and in `cost`", async () => {
    let tries = 0;
    await using project = await aiProject(
      { More: "Done.", Flaky: [read, () => (tries++ === 0 ? { error: { status: 500 } } : "Recalled.")] },
      { "sub.md": ai("inner cache watch=none", "Inner.") },
      { env: { CLAUDE_CODE_MAX_RETRIES: "0" } },
    );
    const { cells, report } = await project.run(
      pipeline(ai("first retry=1", "Flaky."), ai("fork continue=first", "More."), cell("pipeline", "sub src=./sub.md")),
    );
    expect(report.status).toBe("succeeded");
    expect(cells.first.costUsd).toBeCloseTo(0.024, 9);
    expect(cells.fork).toMatchObject({ costUsd: 0.008, tokens: { input: 1000, output: 200 } });
    expect(JSON.stringify(project.api.requests.find(({ prompt }) => prompt === "More.").body)).toContain("Recalled.");
    expect(report.costUsd).toBeCloseTo(0.04, 9);

    const again = await project.report("run", "pipeline.md", "--only", "sub");
    expect(again.cells["sub/inner"]).toMatchObject({ cached: true, costUsd: 0 });
    const { json } = await project.lanebook("cost", "--json");
    expect(json).toMatchObject({
      costUsd: 0.04,
      savedUsd: 0.008,
      models: [{ model: "claude-opus-5-6", costUsd: 0.04 }],
    });
    expect(json.cells.map(({ address }) => address).sort()).toEqual(["first", "fork", "sub/inner"]);
    expect((await project.lanebook("cost")).stdout).toMatch(/Total for this project: \$0\.04\n.*1 cache hit/);
  });

  test("and a model with no known price is unknown, not free, and still meets the budget", async () => {
    await using project = await aiProject({ "": { text: "Long.", tokens: { output: 100_000 } } });
    const { cells, report } = await project.run(
      pipeline({ budget: 0.5 }, ai("one model=in-house allow-failure", "One."), ai("two model=in-house", "Two.")),
    );
    expect([cells.one.costUsd, report.costUsd, report.status]).toEqual([null, null, "over-budget"]);
    expect(project.api.requests).toHaveLength(1);
    expect((await project.lanebook("cost")).stdout).toContain("Total for this project: unknown");
  });
});

describe.concurrent("a budget", () => {
  test("on a cell stops it within one response, keeps its text, and is not retried", async () => {
    await using project = await aiProject({ Work: endless.map((reply, step) => ({ ...reply, text: `step ${step}` })) });
    const { cells, report } = await project.run(ai("work budget=0.02 retry=2", "Work."));
    expect(cells.work).toMatchObject({
      status: "failed",
      attempts: 1,
      output: "step 2",
      reason: expect.stringContaining("budget"),
    });
    expect([report.status, report.costUsd]).toEqual(["failed", 0.024]);
  });

  test("on a run is shared by parallel cells, and a resume with more carries on", async () => {
    let endlessly = true;
    const work = endless.map((reply) => () => (endlessly ? { ...reply, hold: 200 } : "Done."));
    await using project = await aiProject({ Work: work });
    const stopped = await project.run(
      pipeline(
        { budget: 0.05 },
        cell("parallel", "both", ai("a", "Work a."), ai("b", "Work b.")),
        shell("after", "true"),
      ),
    );
    expect([stopped.status, stopped.report.status]).toEqual([1, "over-budget"]);
    expect(stopped.report.costUsd).toBeGreaterThanOrEqual(0.05);
    // Each alone would be allowed all of it.
    expect(stopped.report.costUsd).toBeLessThan(0.1);
    endlessly = false;
    const { report } = await project.report("resume", "last", "--budget", "1");
    expect(report.status).toBe("succeeded");
    expect(report.costUsd).toBeCloseTo(stopped.report.costUsd + 0.016, 9);
  });

  test("on a run keeps the whole answer that broke it, so a resume does not pay again", async () => {
    await using project = await aiProject({ Work: { text: "Whole.", tokens: { output: 30_000 } } });
    const { report, cells } = await project.run(pipeline({ budget: 0.5 }, ai("work", "Work."), ai("next", "Next.")));
    expect([report.status, cells.work.status, cells.work.output]).toEqual(["over-budget", "succeeded", "Whole."]);
    expect(project.api.requests).toHaveLength(1);
    expect((await project.report("resume", "last", "--budget", "1")).status).toBe(0);
    expect(project.api.requests).toHaveLength(2);
  });

  test.for([
    [{ risk: "low" }, "succeeded"],
    [{ other: 1 }, "failed"],
  ])("on a run keeps a structured answer that broke it only if it fits: %j", async ([output, status]) => {
    await using project = await aiProject({ Work: { output, tokens: { output: 30_000 } } });
    const { report, cells } = await project.run(pipeline({ budget: 0.5 }, ai("work outputs=risk", "Work.")));
    expect([report.status, cells.work.status]).toEqual(["over-budget", status]);
  });

  test("on a cell fails it even with a whole answer, which a resume keeps", async () => {
    await using project = await aiProject({});
    const { cells } = await project.run(ai("work budget=0.001", "Work."));
    expect(cells.work).toMatchObject({
      status: "failed",
      output: "Done.",
      reason: expect.stringContaining("budget is used up"),
    });
    project.write("pipeline.md", pipeline(ai("work budget=1", "Work."), shell("use", 'echo "${work.output}"')));
    const resumed = await project.report("resume", "last");
    expect([resumed.status, resumed.cells.use.output, resumed.report.costUsd]).toEqual([0, "Done.", 0.008]);
    expect(project.api.requests).toHaveLength(1);
  });

  test("that background subagents break is not a success, and their cost is counted", async () => {
    await using project = await aiProject({
      Work: [{ tools: [subagent("costly", "COSTLY", { background: true })] }, "Waiting."],
      COSTLY: async () => {
        await until(() => project.activity().some(({ text }) => text === "Waiting."));
        return { ...read, tokens: { output: 10_000 } };
      },
    });
    const { report } = await project.run(ai("work", "Work."), "--budget", "0.05");
    expect(report.status).toBe("over-budget");
    expect(report.costUsd).toBeGreaterThanOrEqual(0.22);
  });
});

describe.concurrent("without paying", () => {
  test("a cached answer is used again, until its schema file or Claude Code's model changes", async () => {
    const schema = (name) => JSON.stringify({ type: "object", required: [name] });
    await using project = await aiProject({ Plan: { output: { a: 1, b: 2 } } }, { "s.json": schema("a") });
    const cached = async () =>
      (await project.run(ai("plan cache watch=none schema=s.json", "Plan."))).cells.plan.cached;
    expect([await cached(), await cached()]).toEqual([false, true]);
    project.write("s.json", schema("b"));
    expect(await cached()).toBe(false);
    project.write(`${project.home}/.claude/settings.json`, '{"model": "sonnet"}');
    expect([await cached(), await cached()]).toEqual([false, true]);
  });

  test("--stale keeps an answer until its agent file or its schema file changes", async () => {
    const agent = ".claude/agents/planner.md";
    await using project = await aiProject(
      { Plan: { output: { a: 1 } } },
      { "s.json": '{"type": "object"}', [agent]: "---\nname: planner\ndescription: Plans\n---\nBe brief.\n" },
    );
    await project.run(ai("plan agent=planner schema=s.json", "Plan."));
    const planned = async () =>
      (await project.lanebook("run", "pipeline.md", "--stale", "--dry-run", "--json")).json.cells[0];
    expect((await planned()).action).toBe("keep");
    project.write("s.json", '{"type": "object", "required": ["a"]}');
    expect((await planned()).reason).toBe("its schema file changed");
    project.write(agent, project.read(agent).replace("brief", "thorough"));
    expect((await planned()).reason).toBe("its agent file changed");
  });

  test("a run can be estimated, replayed and stubbed", async () => {
    const source = pipeline(
      { estimate: "5m" },
      ai("plan outputs=risk", "Plan."),
      shell("use", 'echo "${plan.output.risk}"'),
    );
    await using project = await aiProject(
      { Plan: { output: { risk: "low" } } },
      { "p.md": source, "stubs.yaml": `plan: '{"risk": "stubbed"}'` },
    );
    const estimate = async () => /Estimate: (.*)/.exec((await project.lanebook("run", "p.md", "--dry-run")).stdout)[1];
    expect(await estimate()).toMatch(/^cost unknown, about 5m\b/);
    const real = await project.report("run", "p.md");

    project.env.LANEBOOK_CLAUDE = "/nowhere/claude";
    const replayed = await project.report("run", "p.md", "--replay", real.report.run);
    expect([replayed.cells.use.output, replayed.report.costUsd]).toEqual(["low", 0]);
    expect((await project.report("run", "p.md", "--stubs", "stubs.yaml")).cells.use.output).toBe("stubbed");
    expect(await estimate()).toMatch(/^about \$0\.008, about [\d.]+m?s$/);
    project.write("p.md", source.replace("Plan.", "Plan anew."));
    const edited = await project.report("run", "p.md", "--replay", real.report.run);
    expect([replayed.cells.plan.reason, edited.cells.plan.reason]).toEqual([
      undefined,
      "its answer is stale: it was edited",
    ]);
    expect(project.api.requests).toHaveLength(1);
  });
});
