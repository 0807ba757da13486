import { chmodSync } from "node:fs";
import { aiProject, bash, cell, pipeline, shell, subagent, tool, writeFile } from "@lanebook/testing";
import { describe, expect, test } from "vitest";

const always = (reply) => Array.from({ length: 8 }, () => reply);
const NO_RETRIES = { CLAUDE_CODE_MAX_RETRIES: "0" };
const read = { tools: [tool("Read", { file_path: "pipeline.md" })] };
const settings = (fields) => ({ ".claude/settings.json": JSON.stringify(fields) });
const hook = (event, command) => settings({ hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } });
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
    { when: "it only reads, and says nothing", replies: [read, ...always({})], reason: /said nothing/ },
    {
      when: "a hook refuses the prompt",
      files: hook("UserPromptSubmit", "echo not on Fridays >&2; exit 2"),
      reason: /hook .*refused the prompt.*not on Fridays$/,
      final: true,
    },
    {
      when: "a hook stops it halfway",
      files: hook("PostToolUse", `echo '{"continue": false}'`),
      replies: read,
      reason: /hook .*stopped it/,
      final: true,
    },
    { when: "none of its tools exists", options: "tools=read,grep", reason: /no tool read, grep/, final: true },
    {
      when: "a rule denies a command, and it then only looks around",
      options: "allow=Bash",
      files: settings({ permissions: { deny: ["Bash(touch *)"] } }),
      replies: [{ tools: [bash("touch made.txt")] }, { tools: [bash("ls -a 2>/dev/null | head")] }],
      reason: /touch made.txt was denied by a rule in Claude Code's settings$/,
      final: true,
    },
    {
      when: "it would run a command while it plans",
      options: "permissions=plan",
      replies: { tools: [bash("touch made.txt")] },
      reason: /needs permission for Bash touch made.txt/,
      final: true,
    },
    {
      when: "it would edit while it plans",
      options: "permissions=plan allow=Write",
      replies: { tools: [writeFile("made.txt", "x")] },
      reason: /whatever allow= says/,
      final: true,
    },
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
  ])("when $when", async ({ options = "", replies = [], files, env, reason, final }) => {
    const script = { DOOMED: { error: { status: 400 } }, Work: replies };
    const badSchema = '{"type": "object", "minProperties": "x"}';
    await using project = await aiProject(script, { "bad.json": badSchema, ...files }, { env });
    const { status, cells } = await project.run(
      pipeline(cell("ai", `work ${options} ${final ? "retry=1" : ""}`, "Work."), shell("deploy", "true")),
    );
    expect(cells.work.reason).toMatch(reason);
    expect([status, cells.work.status, cells.work.attempts, cells.deploy.status]).toEqual([1, "failed", 1, "blocked"]);
    expect(project.exists("made.txt")).toBe(false);
  });
});

describe.concurrent("an AI cell", () => {
  test.for(["mkdir -p out && touch out/a.txt", "mkdir $(echo out); touch out/a.txt"])(
    "runs %s with the allow= that its failure named",
    async (command) => {
      await using project = await aiProject({ Work: { tools: [bash(command)] } });
      const [allow] = /allow=(".*"|\S+)/.exec((await project.run(cell("ai", "work", "Work."))).cells.work.reason);
      expect((await project.run(cell("ai", `work ${allow}`, "Work."))).status).toBe(0);
      expect(project.exists("out/a.txt")).toBe(true);
    },
  );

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

  test("parks the run when only a subagent meets a usage limit", async () => {
    const error = { status: 400, message: "You have reached your specified API usage limits." };
    await using project = await aiProject({ LIMITED: { error }, Work: { tools: [subagent("audit", "LIMITED")] } });
    const { status, cells } = await project.run(cell("ai", "work retry=1", "Work."));
    expect([status, cells.work.status, cells.work.attempts]).toEqual([3, "waiting", 1]);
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
