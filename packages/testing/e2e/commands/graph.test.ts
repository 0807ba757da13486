import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cell, createProject, pipeline, shell } from "@lanebook/testing";
import { expect, test } from "vitest";

const SESSION = join(
  import.meta.dirname,
  "../../../lanes/src/agents/fixtures/00000000-0000-4000-8000-000000000001.jsonl",
);
const FILES = {
  "p.md": pipeline(
    cell("parallel", "checks", shell("lint", "true"), shell("test retry=1 retry-delay=0", "test -e x || ! touch x")),
    '::pipeline[Ship <b> & "go"]{#ship src=./called.md}\n',
  ),
  "called.md": pipeline(shell("inner", "true")),
};

test("graph draws a document as JSON, SVG and Mermaid", async () => {
  const project = createProject(FILES);
  const [json, svg, mermaid] = await Promise.all([
    project.lanebook("graph", "p.md", "--format", "json", "--expand"),
    project.lanebook("graph", "p.md"),
    project.lanebook("graph", "p.md", "--format", "mermaid"),
  ]);
  expect(json.json.edges.map(({ from, kind, to }) => `${from} ${kind} ${to}`)).toEqual([
    "checks spawn lint",
    "checks spawn test",
    "lint fan-in ship",
    "test fan-in ship",
    "ship sequence ship/inner",
  ]);
  expect(svg.stdout.match(/data-node-id="[^"]*"/g)).toHaveLength(4);
  expect(svg.stdout).toContain("Ship &#60;b&#62; &#38; &#34;go&#34;");
  expect(mermaid.stdout).toContain('"Ship #60;b#62; #38; #34;go#34;"');
});

test("graph --run has each attempt on its timeline", async () => {
  const project = createProject(FILES);
  await project.report("run", "p.md");
  const { stdout } = await project.lanebook("graph", "--run", "last", "--view", "timeline");
  expect(stdout.match(/(?<=data-node-id=")[^"]*/g)).toEqual(["lint", "ship/inner", "test", "test"]);
});

test("a document with a cycle, a missing transcript and flags that clash are refused, and nothing is drawn", async () => {
  const project = createProject({ "p.md": pipeline(shell("a needs=b", "true"), shell("b", "true")) });
  const refusals = await Promise.all([
    project.lanebook("graph", "p.md"),
    project.lanebook("trace", "gone.jsonl", "--open", "--no-browser"),
    project.lanebook("trace", SESSION, "--open", "--no-browser", "--format", "svg"),
  ]);
  expect(refusals.map(({ status, stdout, stderr }) => [status, stdout, stderr])).toEqual(
    ["a → b → a", "there is no file gone.jsonl", "--open prints no picture"].map((text) => [
      2,
      "",
      expect.stringContaining(text),
    ]),
  );
});

test("trace reads a session with its subagents, and warns of a cut line", async () => {
  const project = createProject({ "cut.jsonl": readFileSync(SESSION, "utf8").slice(0, -40) });
  const [whole, cut] = await Promise.all([
    project.lanebook("trace", SESSION, "--format", "json"),
    project.lanebook("trace", "cut.jsonl"),
  ]);
  expect(whole.json.lanes.map(({ title }) => title)).toEqual(["main", "plain", "nested", "background", "leaf"]);
  expect(cut).toMatchObject({ status: 0, stdout: expect.stringMatching(/^<svg/) });
  expect(cut.stderr).toMatch(/^warning: cut.jsonl: line \d+ is cut or damaged/);
});
