import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { createProject } from "@lanebook/testing";
import { expect, test } from "vitest";

const sh = (id, instructions, more = {}) => ({ id, name: id, type: "shell", instructions, ...more });
const edge = (from, to, condition = null) => ({ from, to, condition });

async function imported(flow, files = {}) {
  const project = createProject({ "x.pipeline.json": JSON.stringify({ name: "x", ...flow }), ...files });
  expect(await project.lanebook("import", "x.pipeline.json", "--out", "x.md")).toMatchObject({ status: 0 });
  return project;
}

test("a fork takes one branch, and its join runs after either, and its failure is not green", async () => {
  const project = await imported({
    nodes: [
      sh("probe", "test {input.mode} = good"),
      sh("pass", "true"),
      sh("mend", "true"),
      sh("more", "true"),
      sh("join", "true"),
    ],
    edges: [
      edge("probe", "pass", "success"),
      edge("probe", "mend", "failure"),
      edge("mend", "more"),
      edge("pass", "join"),
      edge("more", "join"),
    ],
  });
  const statuses = async (mode) => (await project.report("run", "x.md", "--input", `mode=${mode}`)).statuses;
  expect(await statuses("good")).toEqual({
    probe: "succeeded",
    pass: "succeeded",
    mend: "skipped",
    more: "skipped",
    join: "succeeded",
    "probe-failed": "skipped",
  });
  expect(await statuses("bad")).toEqual({
    probe: "failed",
    pass: "skipped",
    mend: "succeeded",
    more: "succeeded",
    join: "succeeded",
    "probe-failed": "failed",
  });
});

test("what follows a failure handler runs only after a failure", async () => {
  const project = await imported({
    nodes: [sh("deploy", "true"), sh("undo", "true"), sh("page", "true")],
    edges: [edge("deploy", "undo", "failure"), edge("undo", "page")],
  });
  expect((await project.report("run", "x.md")).statuses).toEqual({
    deploy: "succeeded",
    undo: "skipped",
    page: "skipped",
  });
});

test("loops, edges that lead back, command variables and sub-pipelines all run", async () => {
  const project = await imported(
    {
      variables: { COUNT: "cat tries | wc -l" },
      nodes: [
        { id: "note", type: "comment", instructions: ":::shell is only prose" },
        sh("try", "echo . >> tries"),
        sh("check", 'test "$(wc -l < tries)" -ge 2'),
        sh("count", "$COUNT", { outputs: ["triesMade"] }),
        { id: "items", type: "loop", instructions: "a b, it's", loop_separator: "comma", children: ["item"] },
        sh("item", 'echo "$LOOP_INDEX/$LOOP_COUNT $LOOP_ITEM $TRIES_MADE"'),
        { id: "call", type: "sub-pipeline", pipeline_ref: "other" },
      ],
      edges: [
        edge("try", "check"),
        edge("check", "try", "failure"),
        edge("check", "count"),
        edge("count", "items"),
        edge("item", "call"),
      ],
    },
    { "other.pipeline.json": JSON.stringify({ name: "other", nodes: [sh("inner", "echo called")] }) },
  );
  const { status, cells } = await project.report("run", "x.md");
  expect([status, cells.call.output]).toEqual([0, "called"]);
  expect(JSON.parse(cells.items.output).map(({ output }) => output.replaceAll(/ +/g, " "))).toEqual([
    "0/2 a b 2",
    "1/2 it's 2",
  ]);
});

test("a loop through a fix ends once its checks pass, and fails if they never do", async () => {
  const project = await imported({
    nodes: [sh("lint", "test -e linted"), sh("unit", "test -e ok"), sh("mend", "touch linted"), sh("ship", "true")],
    edges: [
      edge("lint", "unit", "success"),
      edge("lint", "mend", "failure"),
      edge("unit", "mend", "failure"),
      edge("mend", "lint"),
      edge("unit", "ship", "success"),
    ],
  });
  expect(await project.report("run", "x.md")).toMatchObject({
    status: 1,
    statuses: { "repeat-lint#1/unit": "skipped", "repeat-lint#1/mend": "succeeded", ship: "blocked" },
  });
  project.write("ok", "");
  const { status, statuses } = await project.report("run", "x.md");
  expect([status, statuses.ship, statuses["repeat-lint#2/lint"]]).toEqual([0, "succeeded", undefined]);
});

test("a value reaches a script wherever it stands, and only a whole command is run", async () => {
  const script = `cat <<END\r\n$V\r\nEND\necho \\\n  $V\nX="a; $V; b"; echo "$X"\necho '$V {output.first}$NONE'\n$SAY`;
  const project = await imported({
    variables: { V: "1.2", NONE: null, SAY: "echo a | tr a b" },
    nodes: [sh("first", `echo "it's"`), sh("use", script)],
    edges: [edge("first", "use")],
  });
  expect((await project.report("run", "x.md")).cells.use.output).toBe("1.2\n1.2\na; 1.2; b\n1.2 it's\nb");
});

test("an inner loop lists the outer item, and an edge keeps its condition through a comment", async () => {
  const project = await imported({
    nodes: [
      { id: "outer", type: "loop", instructions: "x\n$y", children: ["inner"] },
      { id: "inner", type: "loop", instructions: "${LOOP_ITEM}1,$LOOP_ITEM-2", loop_separator: ",", children: ["say"] },
      sh("say", 'echo "$LOOP_ITEM" >> log'),
      { id: "note", type: "comment" },
      sh("undo", "echo undone >> log"),
    ],
    edges: [edge("outer", "note"), edge("note", "undo", "failure")],
  });
  await project.report("run", "x.md");
  expect(project.read("log")).toBe("x1\nx-2\n$y1\n$y-2\n");
});

test("--out replaces neither the source by another name nor a folder", async () => {
  const project = await imported({ nodes: [sh("a", "true")] }, { "folder/file": "" });
  symlinkSync(project.dir, join(project.dir, "link"));
  const before = [project.read("x.md"), project.read("x.pipeline.json")];
  for (const [command, file, out, cause] of [
    ["export", "x.md", "link/x.md", "would replace the pipeline"],
    ["import", "x.pipeline.json", "x.pipeline.json", "--force"],
    ["import", "x.pipeline.json", "folder", "is a folder"],
    ["import", "x.pipeline.json", "x.md/y.md", "cannot write"],
  ]) {
    expect((await project.lanebook(command, file, "--out", out)).stderr).toContain(cause);
  }
  expect([project.read("x.md"), project.read("x.pipeline.json")]).toEqual(before);
});

test("a bad file, or one in the way, is named and nothing changes", async () => {
  const project = createProject({
    "bad.json": '{"name": "x", "nodes": 3}',
    "good.md": "```sh\nls\n```\n",
    "mine.md": "Mine.",
  });
  expect(await project.lanebook("import", "bad.json", "--out", "new.md")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("nodes must be of type array"),
  });
  expect(await project.lanebook("import", "good.md", "--out", "mine.md")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--force"),
  });
  expect([project.exists("new.md"), project.read("mine.md")]).toEqual([false, "Mine."]);
});

test("an exported pipeline imports as it was", async () => {
  const source = "# Mine\r\n\r\n::git{action=push}";
  const project = createProject({ "mine.md": source });
  await project.lanebook("export", "mine.md", "--out", "mine.json");
  expect((await project.lanebook("import", "mine.json")).stdout).toBe(source);
});
