import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { aiProject, cell, CLAUDE_VERSION, REPOSITORY } from "@lanebook/testing";
import { describe, expect, test } from "vitest";

const CORPUS = join(REPOSITORY, "../shared/corpus/agents");

const FRONTMATTERS = [
  "name: colon\ndescription: Use when: asked\ntools: Read, Grep",
  "name: tabs\ndescription: d\ntools:\n\t- Read",
  "name: first\ndescription: d\nname: second",
  "name: bracket\ndescription: [WIP] thing",
  "name: star\ndescription: *bold* @x",
  "name: dashes\ndescription: x --- y",
  "name: two words\ndescription: >\n  folded: text",
  'name: unclosed\ndescription: "d',
  'name: quotes\ndescription: "a" and "b"',
  "name: unindented\ndescription: d\nmore text",
  "name: continued\ndescription: a: b\n  more",
  "name: list\ndescription: [a, b]",
  "name: 123\ndescription: d",
  "name: a:b\ndescription: d",
  "name: undescribed",
  "description: unnamed",
];

/** The agents that `lanebook agents` lists, and those that the real CLI has loaded from files. */
async function bothLists(project) {
  const { json, stderr } = await project.lanebook("agents", "--json");
  const { cells } = await project.run(cell("ai", "probe agent=no:such", "Go."));
  const builtIn = ["claude", "Explore", "general-purpose", "Plan", "statusline-setup"];
  const loaded = cells.probe.reason.split("; it has ")[1].split(", ");
  return {
    ours: json.map(({ name }) => name).sort(),
    theirs: loaded.filter((name) => !builtIn.includes(name)).sort(),
    stderr,
  };
}

describe.concurrent("`agents` lists just what Claude Code loads", () => {
  test("from files that stretch YAML, and says why it skips the others", async () => {
    const files = FRONTMATTERS.map((text, index) => [`.claude/agents/sub/${index}.md`, `---\n${text}\n---\nBody`]);
    await using project = await aiProject(
      {},
      {
        ...Object.fromEntries(files),
        "../home/.claude/agents/u.md": "\uFEFF---\r\nname: mine\r\ndescription: d\r\n---\r\n",
      },
    );
    const { ours, theirs, stderr } = await bothLists(project);
    expect(ours).toEqual(theirs);
    expect(ours).toHaveLength(8);
    expect(stderr.match(/Claude Code skips this file/g)).toHaveLength(9);
  });

  test.skipIf(!existsSync(CORPUS))("from other people's files", async () => {
    await using project = await aiProject({});
    for (const name of readdirSync(CORPUS)) project.write(`.claude/agents/${name}`, readFileSync(join(CORPUS, name)));
    const { ours, theirs } = await bothLists(project);
    expect(ours).toEqual(theirs);
    expect(ours.length).toBeGreaterThan(20);
  });
});

describe.concurrent("`doctor`", () => {
  test("passes a working set-up without calling a model", async () => {
    await using project = await aiProject({});
    const { status, stdout } = await project.lanebook("doctor");
    expect([status, project.api.requests.length]).toEqual([0, 0]);
    expect(stdout).toContain(`Claude Code  ${CLAUDE_VERSION}`);
  });

  test.for([
    [{ ANTHROPIC_API_KEY: "" }, "Login", /claude auth login/],
    [{ LANEBOOK_CLAUDE: "/nowhere/claude" }, "Claude Code", /npm install/],
    [{ LANEBOOK_CLAUDE: "true" }, "Claude Code", /Point LANEBOOK_CLAUDE/],
  ])("with %j names the fault and its cure", async ([env, name, fix]) => {
    await using project = await aiProject({}, {}, { env });
    const { status, json } = await project.lanebook("doctor", "--json");
    expect(status).toBe(1);
    expect(json.checks.filter((check) => check.status !== "ok")).toMatchObject([
      { name, fix: expect.stringMatching(fix) },
    ]);
  });
});
