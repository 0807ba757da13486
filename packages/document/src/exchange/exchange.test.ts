import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { exportPipeline, importPipeline, parsePipeline } from "../index.ts";

const CORPUS = join(import.meta.dirname, "../../../../../shared/corpus");
const fence = (info, code) => `\`\`\`${info}\n${code}\n\`\`\``;

describe("runbooks", () => {
  test("each shell fence becomes a cell, and every other byte stays", () => {
    const source =
      `\uFEFF# Title\n\n1. First:\n\n   ${fence("sh", "   ls").replace(/```$/, "   ```")}\n\n${fence("json", "{}")}\n${fence("bash", "pwd")}`.replaceAll(
        "\n",
        "\r\n",
      );
    const { text } = importPipeline(source, "runbook.md");
    expect([...parsePipeline(text).byId.values()].map(({ script }) => script.code.trim())).toEqual(["ls", "pwd"]);
    expect(text.replaceAll(/ *:::shell.*\r\n\r\n|\r\n\r\n *:::(?=\r|$)/g, "")).toBe(source);
  });

  test.each([
    '{"name":"serve","cwd":"../web","background":"true","excludeFromRunAll":true}',
    "{ name=serve cwd=../web background=true excludeFromRunAll=true }",
  ])("Runme's settings carry over from %s", (settings) => {
    const { text } = importPipeline(fence(`sh ${settings}`, "npm start"), "README.md", "docs");
    expect(parsePipeline(text).cells).toMatchObject([
      { id: "serve", options: { cwd: "web", background: true, manual: true } },
    ]);
  });

  test("prompts go only where the block is a session, whose output never runs", () => {
    const session = fence("console", "$ ls \\\n  -l\ntotal 0\n$ cat <<END\n$ kept\nEND\nrm -rf is not run");
    const { text } = importPipeline(
      `${session}\n\n${fence("sh", "echo a\n$ b")}\n\n${fence("console", "only output")}\n`,
      "x.md",
    );
    expect(parsePipeline(text).cells.map(({ script }) => script.code.trim())).toEqual([
      "ls \\\n  -l\n# total 0\ncat <<END\n$ kept\nEND\n# rm -rf is not run",
      "echo a\n$ b",
    ]);
  });

  test("a session may start with a comment, and a notebook's own shell is named", () => {
    const source = `---\nshell: fish\nrunme: {}\n---\n${fence("sh", "# Greet\n$ echo hi\nhi")}`;
    const { text, notices } = importPipeline(source, "x.md");
    expect(parsePipeline(text).cells[0].script.code.trim()).toBe("# Greet\necho hi\n# hi");
    expect(notices).toContain("Cells run in bash, not fish.");
  });

  test.each(["\n", "\r\n"])("a session's command may span lines that end in %j", (ending) => {
    const session = fence("console", "$ echo a \\\n  b\na b\n$ for x in 1; do\n> echo $x\n> done\n> 1");
    const { text } = importPipeline(session.replaceAll("\n", ending), "x.md");
    expect(parsePipeline(text).cells[0].script.code.trim()).toBe(
      "echo a \\\n  b\n# a b\nfor x in 1; do\necho $x\ndone\n# > 1",
    );
  });
});

test.each([
  ["{", "x.json", "not valid JSON"],
  ["[]", "x.json", "has none of"],
  ['{"name": "x", "nodes": [{"id": "a", "type": "magic"}]}', "x.json", "nodes[0].type must be one of"],
  [
    '{"name": "x", "nodes": [{"id": "a", "type": "shell"}], "edges": [{"from": "a", "to": "b"}]}',
    "x.json",
    "names b, and there is no such node",
  ],
  ['{"name": "x", "nodes": [{"id": "a", "type": "loop", "children": ["a"]}]}', "x.json", "a is inside itself"],
  ['{"name": "x", "nodeDefinitions": [{"id": "a", "dependsOn": ["b"]}]}', "x.json", "names b"],
  ['{"lanebook": 2, "source": ""}', "x.json", "newer Lanebook"],
  ["Only prose.", "x.md", "no shell block"],
])("%s is refused with its cause", (text, name, cause) => {
  expect(importPipeline(text, name).errors[0]).toContain(cause);
});

test("a prompt may end inside a code fence, and what cannot be written is quoted", () => {
  const flow = (instructions) => JSON.stringify({ name: "x", nodes: [{ id: "a", type: "ai-task", instructions }] });
  const { text } = importPipeline(flow("Go on:\n```sh\nls\n```\n````json\n:::"), "x.json");
  expect(parsePipeline(text).cells[0].text).toEqual(["Go on:\n```sh\nls\n```\n````json\n:::\n````"]);
  expect(importPipeline(flow("Explain\n::shell{what}"), "x.json").errors.join()).toContain("(::shell{what})");
});

test("a template's open fence does not swallow the task, and 0 tokens is no limit", () => {
  const nodeDefinitions = [{ id: "a", thinking: "Answer:\n```json", maxTokens: 0 }];
  const { text } = importPipeline(JSON.stringify({ name: "t", nodeDefinitions }), "t.json");
  expect(text).toContain(":::ai{#a}\n\nAnswer:\n```json\n```\n\nThe task: $task");
});

test.for([
  ["undo", "after a failure of deploy, and deploy-failed then fails it", true],
  ["fix-it", "fix-it looks meant to repair a failure of deploy", false],
])("a fork's failure fails the run unless its branch is a repair: %s", ([handler, notice, fails]) => {
  const nodes = ["deploy", handler, "end"].map((id) => ({ id, type: "shell" }));
  nodes.push({ id: "all", type: "loop", instructions: "a\nb", children: nodes.map(({ id }) => id) });
  const edges = [
    { from: "deploy", to: handler, condition: "failure" },
    { from: "deploy", to: "end" },
    { from: handler, to: "end" },
  ];
  const { notices, text } = importPipeline(JSON.stringify({ name: "x", nodes, edges }), "x.json");
  expect(notices.join()).toContain(notice);
  expect(text.includes("#deploy-failed")).toBe(fails);
});

test("the later node of a template's critique is the reviewer, whichever of the two names the other", () => {
  for (const nodeDefinitions of [
    [{ id: "work", critiques: ["review"] }, { id: "review" }],
    [{ id: "work" }, { id: "review", critiques: ["work"] }],
  ]) {
    const { text } = importPipeline(JSON.stringify({ name: "t", nodeDefinitions }), "t.json");
    expect(parsePipeline(text).cells.map(({ references }) => references.map((reference) => reference.text))).toEqual([
      ["$task"],
      ["$task", "${work.output}"],
    ]);
  }
});

describe("export", () => {
  const examples = join(import.meta.dirname, "../../../../examples");
  const sources = readdirSync(examples)
    .filter((name) => name.endsWith(".md"))
    .map((name) => readFileSync(join(examples, name), "utf8"));

  test("our JSON comes back byte for byte", () => {
    for (const source of sources.map((text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`)) {
      expect(importPipeline(exportPipeline(parsePipeline(source), "json", "x").text, "x.json").text).toBe(source);
    }
  });

  test("AgentFlow's shape imports again, and what does not fit is named", () => {
    const source = `:::shell{#a retry=2 if=true}\n${fence("bash", "echo hi")}\n:::\n\n:::ai{#b on=failure}\nExplain \${a.output} \${a.exit}\n:::\n`;
    const { text, notices } = exportPipeline(parsePipeline(source), "agentflow", "x");
    expect(JSON.parse(text)).toMatchObject({
      nodes: [
        { type: "shell", instructions: "echo hi", retry: { max: 3 } },
        { type: "ai-task", instructions: "Explain {output.a} ${a.exit}" },
      ],
      edges: [{ from: "a", to: "b", condition: "failure" }],
    });
    expect(notices).toEqual(["a: if has no equivalent.", "b: ${a.exit} has no equivalent, and stays as text."]);
    expect(parsePipeline(importPipeline(text, "x.json").text).cells).toMatchObject([
      { options: { retry: 2 } },
      { handler: true },
    ]);
  });
});

describe.skipIf(!existsSync(CORPUS))("other people's files", () => {
  const filesIn = (folder) =>
    readdirSync(join(CORPUS, folder)).map((name) => [name, readFileSync(join(CORPUS, folder, name), "utf8")]);

  test("every pipeline and template imports with all its nodes", () => {
    for (const [name, text] of filesIn("agentflow")) {
      const { nodes, nodeDefinitions } = JSON.parse(text);
      const titles = [...parsePipeline(importPipeline(text, name).text).byId.values()].map(({ title }) => title);
      expect(titles, name).toEqual(
        expect.arrayContaining((nodes ?? nodeDefinitions).map((node) => node.name ?? node.title)),
      );
    }
  });

  test("every markdown file imports, unless it has no shell block", () => {
    for (const [name, text] of filesIn("markdown")) {
      expect(importPipeline(text, name).errors?.[0] ?? "no shell block", name).toContain("no shell block");
    }
  });
});
