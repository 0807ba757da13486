import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { aiProject, cell, createProject, isAlive, pipeline, shell, tool, until } from "@lanebook/testing";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";

const BIN = join(import.meta.dirname, "../../../bin/lanebook.cjs");
const SHIP = pipeline(
  { inputs: { what: { description: "What to ship" } } },
  shell("build", 'echo "built $what"'),
  cell("approval", "ok", "Ship it?"),
  shell("deploy", "touch deployed"),
);

async function connect(project) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp"], cwd: project.dir, env: project.env }),
  );
  onTestFinished(() => client.close());
  const call = async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return Object.assign(JSON.parse(content[0].text), { isError });
  };
  return { client, call };
}

test("Claude Code lists and runs a pipeline, and the run parks at its approval", async () => {
  const calls = [
    tool("mcp__lanebook__list_pipelines", {}),
    tool("mcp__lanebook__run_pipeline", { pipeline: "ship", inputs: { what: "it's" } }),
  ];
  await using project = await aiProject(
    { "Ship it": [...calls.map((call) => ({ tools: [call] })), "It waits."] },
    { ".claude/pipelines/ship.md": SHIP },
  );
  const config = JSON.stringify({ mcpServers: { lanebook: { command: process.execPath, args: [BIN, "mcp"] } } });
  const claude = promisify(execFile)(
    project.env.LANEBOOK_CLAUDE,
    ["-p", "--mcp-config", config, "--allowedTools", "mcp__lanebook"],
    { cwd: project.dir, env: project.env },
  );
  claude.child.stdin.end("Ship it");
  await claude;

  expect(JSON.stringify((await project.api.requested("Ship it", 2)).body.messages)).toMatch(
    /runAs.*built it's.*Only a person may answer/,
  );
  expect((await project.report("show", "last")).statuses).toEqual({
    build: "succeeded",
    ok: "waiting",
    deploy: "pending",
  });
});

test("no tool gets past an approval, or out of the project", async () => {
  const project = createProject({ "ship.md": SHIP, "../outside.md": SHIP });
  const { client, call } = await connect(project);
  expect(
    JSON.stringify((await client.listTools()).tools.map(({ name, inputSchema }) => [name, inputSchema])),
  ).not.toMatch(/approve|stub|answer"/);
  expect(await call("run_pipeline", { pipeline: "ship.md" })).toMatchObject({
    isError: true,
    problems: [{ code: "missing-input", line: expect.any(Number) }],
  });
  for (const unknown of [{ approve: ["ok"] }, { dryRun: true }]) {
    const args = { pipeline: "ship.md", inputs: { what: 1 }, ...unknown };
    expect(await client.callTool({ name: "run_pipeline", arguments: args })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining(Object.keys(unknown)[0]) }],
    });
  }
  expect(await call("list_runs")).toHaveLength(0);
  expect(await call("run_pipeline", { pipeline: "ship.md", inputs: { what: 1 } })).toMatchObject({
    status: "waiting",
    waitingFor: [{ cell: "ok" }],
  });
  expect(await call("resume_run", { run: "last" })).toMatchObject({ status: "waiting" });
  expect(await call("get_log", { run: "last", cell: "build" })).toMatchObject({ text: "built 1\n" });
  expect(await call("check_pipeline", { pipeline: "../outside.md" })).toMatchObject({
    isError: true,
    problems: [{ code: "outside-project" }],
  });
  expect(await call("cancel_run", { run: "last" })).toMatchObject({ status: "cancelled" });
  expect(project.exists("deployed")).toBe(false);
});

test("a run can be left going and looked at later, and is cancelled when the client goes", async () => {
  const project = createProject();
  const gate = project.gate("work");
  project.write("slow.md", pipeline(shell("work", gate.script)));
  const { client, call } = await connect(project);
  const { run } = await call("run_pipeline", { pipeline: "slow", wait_seconds: 0 });
  await gate.reached();
  expect(await call("get_run", { run })).toMatchObject({ status: "running" });
  await client.close();
  await until(() => !gate.pids.some(isAlive), "the cell to end");
  expect((await project.report("show", run)).report.status).toBe("cancelled");
});
