import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { aiProject, pipeline, REPOSITORY, shell, tool, until, writeFile } from "@lanebook/testing";
import { describe, expect, test } from "vitest";

const GOOD = pipeline({ name: "tidy-up" }, shell("a retry=1", "touch ran"));
const BAD = GOOD.replace("retry", "retyr");
const tagged = (text) => `Here it is.\n<pipeline>\n${text}</pipeline>`;

describe.concurrent("with the real CLI", () => {
  test("the drafts template revises only the combined text", async () => {
    await using project = await aiProject({
      "Judge this text": ({ prompt }) => ({
        output: prompt.includes("Second.") ? { verdict: "accept", note: "Good." } : { verdict: "revise", note: "CUT" },
      }),
      CUT: "Second.",
      "three drafts": ({ prompt }) => `First, of ${prompt.match(/A draft\./g).length}.`,
      "Write this": "A draft.",
    });
    await project.lanebook("new", "--template", "drafts");
    const { status, cells } = await project.report("run", "drafts", "--input", "brief=A note");
    expect([status, cells.text.output]).toEqual([0, "Second."]);
    expect(project.api.requests.filter(({ key }) => key === "Write this")).toHaveLength(3);
    expect(project.api.requests.find(({ key }) => key === "CUT").prompt).toContain("First, of 3.");
  });

  test("the fix-until-green template edits the project until its command passes", async () => {
    const edit = [{ tools: [tool("Read", { file_path: "sum" })] }, { tools: [writeFile("sum", "4\n")] }];
    await using project = await aiProject({ "sum is 5": edit }, { sum: "5\n" }, { git: true });
    await project.lanebook("new", "--template", "fix-until-green");
    const command = 'command=echo "sum is $(cat sum)"; grep -q 4 sum';
    const { status, cells } = await project.report("run", "fix-until-green", "--input", command);
    expect([status, cells["green#2/test"].status]).toEqual([0, "succeeded"]);
    expect(cells.changes.output).toContain("M sum");
  });

  test("a description is drafted with no tools, repaired, paid for on the record, and not run", async () => {
    await using project = await aiProject(
      { "these mistakes": tagged(GOOD), "Tidy $HOME up": tagged(BAD) },
      {},
      { git: true },
    );
    const server = { command: process.execPath, args: [join(REPOSITORY, "bin/lanebook.cjs"), "mcp"] };
    project.write("../mcp/.claude.json", JSON.stringify({ mcpServers: { pipelines: server } }));
    project.env.CLAUDE_CONFIG_DIR = project.path("../mcp");

    const { status, stdout } = await project.lanebook("new", "--describe", "Tidy $HOME up");
    expect([status, stdout.trim()]).toEqual([0, GOOD.trim()]);
    expect(project.read(".claude/pipelines/tidy-up.md").trim()).toBe(GOOD.trim());
    expect(project.exists("ran")).toBe(false);
    const [first, second] = project.api.requests;
    expect(first.prompt).toContain("# The document format");
    expect(second.prompt).toMatch(/Line \d+: .*retyr/);
    expect(project.api.requests.map(({ body }) => body.tools ?? [])).toEqual([[], []]);
    expect((await project.lanebook("cost", "--json")).json.costUsd).toBeCloseTo(0.016);
    expect(project.git("status", "--porcelain", "-uall")).toBe(
      "?? .claude/agents/tidy-up.md\n?? .claude/pipelines/tidy-up.md",
    );
  });

  test("a name that is taken costs nothing, and a draft that the budget cannot repair is kept", async () => {
    await using project = await aiProject({ "": tagged(BAD) }, { ".claude/pipelines/tidy-up.md": "Mine" });
    expect((await project.lanebook("new", "tidy-up", "--describe", "Tidy")).status).toBe(2);
    expect(project.api.requests).toEqual([]);
    const { status, stderr } = await project.lanebook("new", "--describe", "Tidy", "--budget", "0.005");
    expect([status, project.api.requests.length]).toEqual([1, 1]);
    expect(stderr).toMatch(/budget of \$0\.005 is spent[^]*retyr/);
    expect(project.read(".claude/pipelines/tidy-up-2.md")).toContain("name: tidy-up-2");
    expect(project.read(".claude/pipelines/tidy-up.md")).toBe("Mine");
  });

  test("Ctrl-C ends the drafting, and creates no pipeline", async () => {
    await using project = await aiProject({ "": { text: "Well", hold: "forever" } });
    const drafting = project.start(["new", "x", "--describe", "Tidy"]);
    await until(() => project.api.requests.length, "the request");
    await drafting.kill("SIGINT");
    expect((await drafting.done).status).toBe(130);
    expect(project.exists(".claude/pipelines/x.md")).toBe(false);
  });

  test("Claude Code lists a synced pipeline among its agents", async () => {
    const source = pipeline({ description: 'Ship: "now" # really' }, shell("a", "true"));
    await using project = await aiProject({}, { ".claude/pipelines/deploy.md": source }, { git: true });
    await project.lanebook("sync");
    const flags = ["--print", "--verbose", "--output-format=stream-json", "--agent=deploy", "Go"];
    const claude = promisify(execFile)(project.env.LANEBOOK_CLAUDE, flags, { cwd: project.dir, env: project.env });
    claude.child.stdin.end();
    const messages = (await claude).stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(messages.find(({ subtype }) => subtype === "init").agents).toContain("deploy");
    expect(JSON.stringify(project.api.requests[0].body.system)).toContain("lanebook run deploy");
  });
});
