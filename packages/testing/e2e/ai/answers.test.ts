import { aiProject, bash, cell, pipeline, shell, subagent, tool, writeFile } from "@lanebook/testing";
import { describe, expect, test } from "vitest";

const ai = (head, prompt) => cell("ai", head, prompt);

describe.concurrent("an AI cell", () => {
  test("takes a command's output as plain text, and gives a field of its answer to a command", async () => {
    const answer = { risk: `it's "high" $(touch pwned)`, files: ["a", "b"] };
    await using project = await aiProject(
      { Assess: [{ output: { files: [] } }, { output: answer }] },
      { "private.txt": "not for the model" },
    );
    const { status, cells } = await project.run(
      pipeline(
        shell("fetch", "echo '/clear @private.txt'"),
        ai("assess outputs=risk,files", "${fetch.output} Assess this."),
        shell("use", 'echo "${assess.output.risk} ${assess.output.files[1]}"'),
      ),
    );
    expect(status).toBe(0);
    expect(project.api.requests[0].prompt).toBe("/clear @private.txt Assess this.");
    expect(JSON.stringify(project.api.requests[0].body)).not.toContain("not for the model");
    expect(cells.use.output).toBe(`${answer.risk} b`);
    expect(cells.assess).toMatchObject({ costUsd: 0.016, tokens: { input: 2000, output: 400 } });
  });

  test("answers with a list when its schema file describes one", async () => {
    const schema = {
      $schema: "https://json-schema.org/draft/2020-12/schema",
      type: "array",
      items: { $ref: "#/$defs/name" },
      $defs: { name: { type: "string" } },
    };
    await using project = await aiProject(
      { List: [{ output: { value: [1] } }, { output: { value: ["a", "b"] } }] },
      { "names.json": `\uFEFF${JSON.stringify(schema)}` },
    );
    const { cells } = await project.run(ai("names schema=names.json", "List them."));
    expect(cells.names.output).toBe('["a","b"]');
  });

  test("gives one result and the right total for three subagents, one nested and one in the background", async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await using project = await aiProject({
      "Fan out": [
        {
          tools: [
            subagent("plain", "JOB_PLAIN"),
            subagent("nested", "JOB_NESTED"),
            subagent("late", "JOB_LATE", { background: true }),
          ],
        },
        () => (release(), "Two done."),
        "All three done.",
      ],
      JOB_NESTED: [{ tools: [subagent("leaf", "JOB_LEAF")] }, "Nested report."],
      JOB_LATE: { text: "Late report.", hold: released },
    });
    const { cells, report } = await project.run(ai("fan model=sonnet", "Fan out."));
    expect(cells.fan).toMatchObject({ status: "succeeded", output: "All three done.", attempts: 1 });
    expect(project.api.requests).toHaveLength(8);
    expect(report.costUsd).toBeCloseTo(8 * 0.004, 9);
    expect((await project.lanebook("logs", "last", "fan")).stdout).toContain("[nested] → subagent leaf");
  });

  test("sends its options, and its agent's where it has none", async () => {
    const agent =
      "---\nname: terse\ndescription: Use when: asked\nmodel: haiku\neffort: low\ntools: Read\n---\nBe terse.";
    await using project = await aiProject({}, { ".claude/agents/x.md": agent });
    const { status, cells } = await project.run(
      pipeline(
        ai("own model=sonnet effort=high max-tokens=700 temperature=0.2 tools=Read,Grep", "one"),
        ai("agent agent=terse needs=none", "two"),
        ai("old model=claude-haiku-4-5 temperature=0.2 needs=none", "three"),
      ),
    );
    const sent = (prompt) => project.api.requests.find((request) => request.prompt === prompt).body;
    expect(status).toBe(0);
    expect(sent("one")).toMatchObject({
      model: "claude-sonnet-5-6",
      max_tokens: 700,
      output_config: { effort: "high" },
    });
    expect(sent("one").tools.flatMap(({ name }) => name.match(/^(Bash|Grep|Read)$/)?.[0] ?? [])).toEqual([
      "Grep",
      "Read",
    ]);
    expect(sent("one").temperature).toBeUndefined();
    expect(cells.own.warnings).toEqual([expect.stringContaining("temperature was dropped")]);
    expect(sent("two")).toMatchObject({ model: "claude-haiku-5-5", output_config: { effort: "low" } });
    expect(JSON.stringify(sent("two").system)).toContain("Be terse.");
    expect(sent("three").temperature).toBe(0.2);
    expect(sent("three").thinking?.type ?? "disabled").toBe("disabled");
  });

  test("continues a conversation as the agent that it names, and cannot put work off", async () => {
    const reviewer = "---\nname: reviewer\ndescription: Reviews\n---\nYou find faults.\n";
    await using project = await aiProject({}, { ".claude/agents/reviewer.md": reviewer });
    await project.run(pipeline(ai("write", "Write."), ai("review continue=write agent=reviewer", "Review.")));
    const [first, second] = project.api.requests.map(({ body }) => body);
    expect(JSON.stringify(second.system)).toContain("You find faults.");
    expect(first.tools.map(({ name }) => name)).not.toContain("ScheduleWakeup");
  });

  test("finds an agent that git ignores from inside a worktree", async () => {
    const files = {
      ".gitignore": ".claude\n",
      ".claude/agents/x.md": "---\nname: local\ndescription: d\n---\nBe local.",
    };
    await using project = await aiProject({}, files, { git: true });
    const { status } = await project.run(cell("each", `all over="['a']" worktree`, ai("work agent=local", "Work.")));
    expect(status).toBe(0);
    expect(JSON.stringify(project.api.requests[0].body.system)).toContain("Be local.");
  });

  test("keeps all of an answer that the output limit cut in two, and none of one that was dropped", async () => {
    let drops = 1;
    await using project = await aiProject({
      Write: [
        { text: "first ", stopReason: "model_context_window_exceeded" },
        { text: "part, ", stopReason: "max_tokens" },
        () => (drops-- > 0 ? { text: "lost", hold: 300, drop: true } : "second part"),
      ],
    });
    const { cells } = await project.run(ai("long", "Write at length."));
    expect(cells.long).toMatchObject({ status: "succeeded", output: "first part, second part" });
  });

  test("may read a .file that it is handed, and no other file of the store", async () => {
    const reading =
      (change) =>
      ({ prompt }) => ({ tools: [tool("Read", { file_path: change(prompt.slice(5)) })] });
    await using project = await aiProject({
      Read: [reading((path) => path), ({ toolResults }) => toolResults[0]],
      Peek: reading((path) => path.replace(/[^/]+$/, "../../lanebook.db-wal")),
    });
    project.env.LANEBOOK_HOME = `${project.root}/Application Support (old) [1]`;
    const { cells } = await project.run(
      pipeline(shell("big", "echo contents"), ai("read", "Read ${big.file}"), ai("peek", "Peek ${big.file}")),
    );
    expect(cells.read.output).toContain("contents");
    expect(cells.peek.reason).toMatch(/needs permission for Read/);
  });

  test("is not given the secrets of a sub-pipeline that is chosen as the run goes", async () => {
    await using project = await aiProject(
      { Look: [{ tools: [bash('echo "[$TOKEN]"')] }, ({ toolResults }) => toolResults[0]] },
      { "sub.md": pipeline({ secrets: ["TOKEN"] }, ai("look allow=Bash", "Look.")) },
      { env: { TOKEN: "hunter2-hunter2" } },
    );
    const { cells } = await project.run(
      pipeline(shell("pick", "echo ./sub.md"), cell("pipeline", 'sub src="${pick.output}"')),
    );
    expect(cells["sub/look"].output).toBe("[]");
  });

  test("cannot read the run's secrets in .env, unless it is given them", async () => {
    const read = tool("Read", { file_path: ".env" });
    const search = tool("Grep", { pattern: "TOKEN", output_mode: "content" });
    await using project = await aiProject(
      {
        Search: [
          { tools: [read, search, bash("cat .env"), bash("grep -r TOKEN ."), bash("grep -rh TOKEN=")] },
          "Done.",
        ],
        Open: [{ tools: [read] }, "Done."],
      },
      { ".env": "TOKEN=hunter2-hunter2\n" },
    );
    const run = (...cells) => project.run(pipeline({ secrets: ["TOKEN"] }, ...cells));
    const wasSent = (text) => JSON.stringify(project.api.requests).includes(text);
    await run(ai("search tools=Read,Grep,Bash", "Search."));
    expect((await run(ai("open", "Open."))).cells.open.reason).toMatch(/\.env was denied.*add TOKEN to its secrets=/);
    expect([wasSent(".env:TOKEN=***"), wasSent("hunter2")]).toEqual([true, false]);

    expect((await run(ai("open secrets=TOKEN", "Open."))).status).toBe(0);
    expect(wasSent("hunter2")).toBe(true);
  });

  test("masks a secret that is a key or a number in a tool's input", async () => {
    const env = { TOKEN: "hunter2-hunter2", PIN: "98765432109" };
    await using project = await aiProject({ Tell: { output: { a: { [env.TOKEN]: Number(env.PIN) } } } }, {}, { env });
    await project.run(pipeline({ secrets: Object.keys(env) }, ai("tell outputs=a", "Tell.")));
    expect(project.activity()).toContainEqual(expect.objectContaining({ input: { json: '{"a":{"***":***}}' } }));
    expect(JSON.stringify(project.events())).not.toMatch(/hunter2|98765432109/);
  });

  test("streams its text before the response ends, and masks a secret that arrives in pieces", async () => {
    let release;
    const hold = new Promise((resolve) => (release = resolve));
    const script = {
      Leak: [
        {
          text: ["Early words\n", "key s3cr3t-", "t0ken-value."],
          hold,
          tools: [bash("env | grep -E '^(TOKEN|LANEBOOK_CELL)='")],
        },
        ({ toolResults }) => toolResults[0],
      ],
    };
    const source = pipeline({ secrets: ["TOKEN"] }, ai("leak allow=Bash", "Leak it."));
    await using project = await aiProject(script, { "p.md": source }, { env: { TOKEN: "s3cr3t-t0ken-value" } });
    const run = project.start(["run", "p.md"]);
    await run.waitFor("Early words");
    release();
    const { status, stdout } = await run.done;
    expect(status).toBe(0);
    expect(stdout).toContain("key ***.");
    expect((await project.report("show", "last")).cells.leak.output).toBe("LANEBOOK_CELL=leak");
    expect(JSON.stringify(project.events())).not.toMatch(/s3cr3t|t0ken/);
  });

  test("records the files that it changed, and leaves the repository as it was", async () => {
    const script = {
      Change: [
        { tools: [writeFile("new é.txt", "a\nb\n"), bash("echo more >> dirty.txt; rm gone.txt; echo >> big.csv")] },
      ],
    };
    const files = { "dirty.txt": "one\n", "gone.txt": "x\n", "mine.txt": "x\n" };
    await using project = await aiProject(script, files, { git: true });
    project.write("dirty.txt", "one\ntwo\n");
    project.write("mine.txt", "staged\n");
    project.git("add", "mine.txt");
    for (const name of ["big.csv", "untouched.csv"]) project.write(name, "x".repeat(2_000_000));
    const state = () => [project.git("ls-files", "--stage"), project.git("count-objects")];
    const before = state();
    await project.run(ai("change allow=Write,Bash", "Change things."));
    const { files: changed, diff } = project.activity().find(({ type }) => type === "files-changed");
    expect(changed).toEqual([
      { path: "dirty.txt", added: 1, removed: 0 },
      { path: "gone.txt", added: 0, removed: 1 },
      { path: "new é.txt", added: 2, removed: 0 },
      { path: "big.csv", added: 0, removed: 0 },
    ]);
    expect(diff).toContain(" two\n+more\n");
    expect(state()).toEqual(before);
  });

  test("records only its own edits while another cell works in the same tree", async () => {
    const script = {
      Change: async () => (await project.waitForFile("other.txt"), { tools: [writeFile("own.txt", "a\n")] }),
    };
    await using project = await aiProject(script, { "src/keep": "" }, { git: true });
    void project.api.requested("Change").then(() => project.write("other.txt", "b\n"));
    await project.run(ai("change permissions=acceptEdits cwd=src", "Change things."));
    expect(project.activity().at(-1).files).toEqual([{ path: "src/own.txt", added: 1, removed: 0 }]);
  });

  test("claims no file that a parallel cell may have changed", async () => {
    const work = (own, other) => [
      { tools: [writeFile(`${own}.txt`, "x\n"), bash(`echo x > ${own}.built`)] },
      async () => (await project.waitForFile(`${other}.built`), "Done."),
    ];
    await using project = await aiProject({ Left: work("a", "b"), Right: work("b", "a") }, { keep: "" }, { git: true });
    const both = [ai("a allow=Write,Bash", "Left."), ai("b allow=Write,Bash", "Right.")];
    const { stderr } = await project.run(cell("parallel", "both", ...both));
    const claims = project.activity().filter(({ type }) => type === "files-changed");
    expect(claims.map(({ files }) => files.map(({ path }) => path)).sort()).toEqual([["a.txt"], ["b.txt"]]);
    expect(stderr).toMatch(/it or b, at work in the same tree, changed a\.built/);
  });

  test("records its edits outside a repository too", async () => {
    const edit = tool("Edit", { file_path: "a.txt", old_string: "old", new_string: "new" });
    const script = { Change: [{ tools: [tool("Read", { file_path: "a.txt" })] }, { tools: [edit] }] };
    await using project = await aiProject(script, { "a.txt": "old\n" });
    await project.run(ai("change permissions=acceptEdits", "Change things."));
    expect(project.activity().at(-1)).toMatchObject({
      files: [{ path: "a.txt", added: 1, removed: 1 }],
      diff: expect.stringContaining("-old\n+new\n"),
    });
  });

  test("as a critic, sends the draft back with its note until it accepts", async () => {
    await using project = await aiProject({
      "Judge it": ({ prompt }) => ({
        output: prompt.includes("second draft")
          ? { verdict: "accept", note: "good" }
          : { verdict: "revise", note: "shorter" },
      }),
      shorter: "second draft",
      Draft: "first draft",
    });
    const { cells, report } = await project.run(
      pipeline(
        ai("draft", "Draft it."),
        ai("critic critiques=draft", "Judge it."),
        shell("use", 'echo "${draft.output}: ${critic.note}"'),
      ),
    );
    expect(cells.use.output).toBe("second draft: good");
    expect(report.costUsd).toBeCloseTo(0.032, 9);
  });
});
