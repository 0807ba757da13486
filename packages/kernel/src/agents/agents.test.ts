import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findAgent } from "./find.ts";
import { listAgents } from "./list.ts";
import { parseAgent } from "./parse.ts";

const agentFile = (name, more = "") => `---\nname: ${name}\ndescription: Reviews\n${more}---\nBody`;

function projectWith(files) {
  const root = mkdtempSync(join(tmpdir(), "lanebook-agents-"));
  vi.stubEnv("CLAUDE_CONFIG_DIR", join(root, "user"));
  onTestFinished(() => (vi.unstubAllEnvs(), rmSync(root, { recursive: true })));
  for (const [path, text] of Object.entries({ "project/.git": "", ...files })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return join(root, "project");
}

test("a colon in the description hides neither the agent nor its tools", () => {
  const agent = parseAgent("---\nname: a\ndescription: Use when: asked\ntools: [Read, Grep]\nmaxTurns: 3\n---\nBody\n");
  expect(agent).toMatchObject({
    description: "Use when: asked",
    tools: ["Read", "Grep"],
    "max-turns": 3,
    prompt: "Body",
  });
  expect(agent.warnings).toEqual([expect.stringContaining("line 3 is not valid YAML")]);
});

test("a written-out line break in the description is one", () => {
  expect(parseAgent("---\nname: a\ndescription: Use it.\\nExample: this\n---\n").description).toBe(
    "Use it.\nExample: this",
  );
});

test("a BOM and CRLF change nothing", () => {
  const clean = agentFile("a", "tools: Read, Bash(git diff:*)\neffort: low\npermissionMode: plan\n");
  expect(parseAgent(`\uFEFF${clean.replaceAll("\n", "\r\n")}`)).toEqual(parseAgent(clean));
  expect(parseAgent(clean)).toMatchObject({ tools: ["Read", "Bash(git diff:*)"], effort: "low", permissions: "plan" });
});

test("a value that Claude Code does not know is left out, with a warning", () => {
  const agent = parseAgent(agentFile("a", "effort: huge\n"));
  expect(agent).toMatchObject({ effort: undefined, warnings: ['effort: "huge" is ignored'] });
});

test("the project's agent wins over the user's, from any folder of the project", () => {
  const project = projectWith({
    "project/.claude/agents/deep/one.md": agentFile("a"),
    "project/src/index.ts": "",
    "user/agents/a.md": agentFile("a"),
    "user/agents/b.md": agentFile("b"),
  });
  const { agents } = listAgents(join(project, "src"));
  expect(agents.map(({ name, scope }) => `${name} ${scope}`)).toEqual(["a project", "b user"]);
});

test("a missing agent gets the likely cause, and built-in and plugin agents pass", () => {
  const project = projectWith({
    "project/.claude/agents/review.md": agentFile("code-reviewer"),
    "project/.claude/agents/late.md": `\n${agentFile("late")}`,
    "user/plugins/cache/market/kit/1.0/agents/x.md": agentFile("auditor"),
  });
  expect(findAgent(project, "code-reviewer").agent.source).toBe(agentFile("code-reviewer"));
  expect(findAgent(project, "code-reveiwer").problem.fix).toBe('Did you mean "code-reviewer"?');
  expect(findAgent(project, "review").problem.fix).toBe('Did you mean "code-reviewer"?');
  expect(findAgent(project, "late").problem.message).toMatch(/skips .*late\.md: .* first line/);
  for (const name of ["Explore", "kit:auditor", "auditor"]) expect(findAgent(project, name)).toEqual({});
});

const corpus = join(import.meta.dirname, "../../../../../shared/corpus/agents");

test.skipIf(!existsSync(corpus))("of other people's agent files, only those that Claude Code skips are skipped", () => {
  const skipped = readdirSync(corpus).filter(
    (name) => "skipped" in parseAgent(readFileSync(join(corpus, name), "utf8")),
  );
  expect(skipped).toEqual(["_pipeline--rust-check-test-build.md", "diet103--README.md"]);
});
