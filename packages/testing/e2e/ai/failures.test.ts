import { chmodSync } from "node:fs";
import { aiProject, bash, cell, pipeline, shell, subagent, tool, writeFile } from "@lanebook/testing";
import { describe, expect, test } from "vitest";

const always = (reply) => Array.from({ length: 8 }, () => reply);
const NO_RETRIES = { CLAUDE_CODE_MAX_RETRIES: "0" };
const read = { tools: [tool("Read", { file_path: "pipeline.md" })] };
const ask = tool("AskUserQuestion", {
  questions: [
    {
      question: "Which colour?",
      header: "Colour",
      multiSelect: false,
      options: ["Red", "Blue"].map((label) => ({ label, description: label })),
    },
  ],
});

describe.concurrent("an AI cell fails, and says why,", () => {
  test.for([
    {
      when: "the CLI is missing",
      env: { LANEBOOK_CLAUDE: "/nowhere/claude" },
      reason: /not found.*npm install/,
      final: true,
    },
    {
      when: "it is not logged in",
      env: { ANTHROPIC_API_KEY: "" },
      reason: /not logged in.*claude auth login/,
      final: true,
    },
    { when: "the key is bad", replies: { error: { status: 401 } }, reason: /credentials \(401\)/, final: true },
    { when: "it is rate limited", replies: { error: { status: 429 } }, env: NO_RETRIES, reason: /API failed.*429/ },
    { when: "the API is broken", replies: { error: { status: 500 } }, env: NO_RETRIES, reason: /API failed.*500/ },
    { when: "the API is overloaded", replies: { error: { status: 529 } }, env: NO_RETRIES, reason: /API failed.*529/ },
    { when: "the connection is lost", replies: { drop: true }, env: NO_RETRIES, reason: /API failed.*onnection/ },
    {
      when: "there is no credit",
      replies: { error: { status: 400, message: "Your credit balance is too low to access the Anthropic API." } },
      reason: /balance is too low; add credit/,
      final: true,
    },
    {
      when: "the model is unknown",
      options: "model=claude-nope",
      replies: { error: { status: 404 } },
      reason: /claude-nope.*check model=/,
      final: true,
    },
    {
      when: "the model refuses",
      replies: always({ text: "No.", stopReason: "refusal" }),
      reason: /refused/,
      final: true,
    },
    { when: "it runs out of turns", options: "max-turns=2", replies: always(read), reason: /raise max-turns/ },
    {
      when: "it runs out of tokens",
      options: "max-tokens=50",
      replies: always({ text: "more", stopReason: "max_tokens" }),
      reason: /raise max-tokens/,
    },
    {
      when: "it keeps breaking the schema",
      options: "outputs=a",
      replies: always({ output: { b: 1 } }),
      reason: /schema.*'a'/,
    },
    { when: "it says and does nothing", replies: always({}), reason: /said nothing/ },
    { when: "it ignores the schema", options: "outputs=a", reason: /answered in prose/ },
    { when: "the schema is not one", options: "schema=bad.json", reason: /not a valid JSON Schema/, final: true },
    {
      when: "a plugin has no such agent",
      options: "agent=kit:nope",
      reason: /no agent "kit:nope"; it has .*Explore/,
      final: true,
    },
    {
      when: "nobody can permit a tool",
      options: "allow=Read",
      replies: { tools: [bash("touch made.txt")] },
      reason: 'allow="Read,Bash(touch made.txt)" would permit it',
      final: true,
    },
    {
      when: "its mode denies a tool",
      options: "permissions=dontAsk",
      replies: { tools: [writeFile("made.txt", "x")] },
      reason: /Write .*made.txt was denied; allow=Write would/,
      final: true,
    },
    {
      when: "nobody can answer its question",
      replies: { tools: [ask] },
      reason: /asked "Which colour\?"/,
      final: true,
    },
    {
      when: "a subagent fails",
      replies: { tools: [subagent("audit", "DOOMED")] },
      reason: /subagent "audit" failed.*400/,
    },
    {
      when: "the stream stalls",
      replies: { text: "half", hold: "forever" },
      env: { LANEBOOK_CLAUDE_STALL_SECONDS: "3" },
      reason: /stalled: it sent nothing for 3.0s/,
    },
  ])("when $when", async ({ options = "", replies = [], env, reason, final }) => {
    const script = { DOOMED: { error: { status: 400 } }, Work: replies };
    await using project = await aiProject(script, { "bad.json": '{"type": "object", "minProperties": "x"}' }, { env });
    const { status, cells } = await project.run(
      pipeline(cell("ai", `work ${options} ${final ? "retry=1" : ""}`, "Work."), shell("deploy", "true")),
    );
    expect(cells.work.reason).toMatch(reason);
    expect([status, cells.work.status, cells.work.attempts, cells.deploy.status]).toEqual([1, "failed", 1, "blocked"]);
    expect(project.exists("made.txt")).toBe(false);
  });
});

describe.concurrent("an AI cell", () => {
  test("runs with the allow= that its failure named", async () => {
    await using project = await aiProject({ Work: { tools: [bash("mkdir -p out && touch out/a.txt")] } });
    const [allow] = /allow=".*"/.exec((await project.run(cell("ai", "work", "Work."))).cells.work.reason);
    expect((await project.run(cell("ai", `work ${allow}`, "Work."))).status).toBe(0);
    expect(project.exists("out/a.txt")).toBe(true);
  });

  test("succeeds, with warnings, after a retry of the API and a subagent that it ran again", async () => {
    await using project = await aiProject({
      DOOMED: { error: { status: 400 } },
      Work: [
        { error: { status: 500, times: 1 }, tools: [subagent("audit", "DOOMED")] },
        { tools: [subagent("audit", "Try again.")] },
      ],
    });
    const { cells } = await project.run(cell("ai", "work model=sonnet", "Work."));
    expect(cells.work.status).toBe("succeeded");
    expect(cells.work.warnings).toContainEqual(expect.stringContaining('the subagent "audit" failed'));
    expect((await project.lanebook("logs", "last", "work")).stdout).toMatch(/↻ API: 500 .*retry 1 of/);
  });

  test("parks the run at a usage limit, and a resume carries on", async () => {
    let limited = true;
    const error = {
      status: 400,
      message: "You have reached your specified API usage limits. You will regain access on Monday.",
    };
    await using project = await aiProject({ Second: () => (limited ? { error } : "At last.") });
    const parked = await project.run(
      pipeline(cell("ai", "one", "First."), cell("ai", "two retry=1 model=sonnet", "Second.")),
    );
    expect([parked.status, parked.report.status]).toEqual([3, "waiting"]);
    expect(parked.cells.two.reason).toMatch(/usage limit.*Monday/);
    limited = false;
    const { status, cells } = await project.report("resume", "last");
    expect([status, cells.one.attempts, cells.two.output]).toEqual([0, 1, "At last."]);
  });

  test("gets a key that is declared as a secret only by naming it, and is told so", async () => {
    await using project = await aiProject({});
    const { cells } = await project.run(
      pipeline(
        { secrets: ["ANTHROPIC_API_KEY"] },
        cell("ai", "named secrets=ANTHROPIC_API_KEY", "Go."),
        cell("ai", "bare", "Go."),
      ),
    );
    expect(cells.named.status).toBe("succeeded");
    expect(cells.bare.reason).toContain("add secrets=ANTHROPIC_API_KEY");
  });

  test("does not give an @path to a version that would attach the file", async () => {
    await using project = await aiProject({});
    project.env.LANEBOOK_CLAUDE = project.write("old", '#!/bin/sh\necho "2.1.247 (Claude Code)"\n');
    chmodSync(project.env.LANEBOOK_CLAUDE, 0o755);
    expect((await project.run(cell("ai", "work", "See @secrets.txt"))).cells.work.reason).toMatch(
      /2\.1\.247 .* `claude update`/,
    );
  });

  test("does not pretend to continue a conversation that is gone", async () => {
    await using project = await aiProject({});
    const { cells } = await project.run(
      pipeline(
        cell("ai", "one", "First."),
        shell("lose", "rm -r ~/.claude/projects"),
        cell("ai", "two continue=one", "Second."),
      ),
    );
    expect(cells.two).toMatchObject({
      status: "failed",
      costUsd: 0,
      reason: expect.stringContaining("no longer has the conversation"),
    });
  });

  test("with an unknown agent stops the run before anything starts", async () => {
    await using project = await aiProject(
      {},
      { "p.md": pipeline(shell("a", "touch ran"), cell("ai", "b agent=Explroe", "Go.")) },
    );
    const { status, stderr } = await project.lanebook("run", "p.md");
    expect([status, project.exists("ran")]).toEqual([2, false]);
    expect(stderr).toContain('Did you mean "Explore"?');
  });
});
