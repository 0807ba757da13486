import { cell, createProject, pipeline, shell } from "@lanebook/testing";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { expect, test } from "vitest";

const bothFormats = (project) =>
  Promise.all(
    ["html", "markdown"].map(async (format) => (await project.lanebook("report", "last", "--format", format)).stdout),
  );

const typesIn = (node) => [node.type, ...(node.children ?? []).flatMap(typesIn)];

test("a report holds outputs, swimlanes and approvals, and users' text stays text", async () => {
  const markup = "</pre><script>alert(1)</script> ![x](y.png) | `` ``` **b**";
  const project = createProject({ markup: `${markup}\n\`\`\`\n::shell{#x}\n` });
  await project.run(
    pipeline(
      { name: markup, inputs: { topic: {} } },
      shell("print", "cat markup; printf '\\033[31mred\\033[0m 10%%\\r100%%\\a\\n'"),
      cell("each", "all over=print.lines limit=1", shell("inner", 'echo "$item"')),
      cell("approval", "ship", "Ship ${topic}?"),
    ),
    "--input",
    `topic=${markup}`,
  );
  expect((await project.lanebook("report", "last")).stdout).toContain("not answered");
  await project.lanebook("approve", "last", "ship", "--note", markup);
  const [html, markdown] = await bothFormats(project);

  expect(html).not.toMatch(/<script|<img|\b(src|href)="[^#]|url\([^#]/);
  expect(html.match(/<svg/g)).toHaveLength(2);
  expect(html).toContain("Ship &#60;/pre&#62;&#60;script");
  const tree = fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
  expect(typesIn(tree).filter((type) => ["html", "image", "link", "inlineCode"].includes(type))).toEqual([]);
  const blocks = tree.children.filter(({ type }) => type === "code");
  expect(blocks[0].lang).toBe("mermaid");
  expect(blocks.map(({ value }) => value)).toContain(`${markup}\n\`\`\`\n::shell{#x}\n100%\uFFFD`);
  for (const text of [html, markdown]) expect(text).toMatch(/approved by \S+ · \d{4}-.* UTC/);

  await project.lanebook("report", "last", "--out", "report.md");
  expect(project.read("report.md")).toBe(markdown);
  expect((await project.lanebook("list")).stdout).not.toContain("report.md");
  const source = project.read("pipeline.md");
  expect((await project.lanebook("report", "last", "--out", "./pipeline.md")).status).toBe(2);
  const other = pipeline(shell("other", "true"));
  project.write("other.md", other);
  const slips = await Promise.all([
    project.lanebook("report", "last", "--out", "other.md"),
    project.lanebook("export", "pipeline.md", "--out", "other.md"),
    project.lanebook("report", "last", "--out", "report.md"),
  ]);
  expect([...slips.map(({ status }) => status), project.read("other.md")]).toEqual([2, 2, 0, other]);
  expect(project.read("pipeline.md")).toBe(source);
});

test("no secret is in a report, wherever it was written, and exports are named only", async () => {
  const secrets = [
    "declared-value",
    "given-as-input",
    "in-the-script",
    "in-the-shell",
    "a1b2c3d4e5f6g7",
    `ghp_${"x".repeat(30)}`,
  ];
  const [declared, input, literal, inherited, printed, shaped] = secrets;
  const project = createProject(
    {
      ".env": `DEPLOY=${declared}\n`,
      reply: `{"access_token": "${printed}"}\n${shaped}\ntoken: string\n`,
      region: "north-nine",
      accounts: `[{"access_token": "${printed}", "name": "shop"}]`,
    },
    { env: { CI_TOKEN: inherited } },
  );
  await project.run(
    pipeline(
      { secrets: ["DEPLOY"], inputs: { password: {} } },
      `Log in with ${declared}.\n`,
      shell(
        "leak",
        `export REGION=$(cat region); DB_PASSWORD=${literal}; echo "$DB_PASSWORD $CI_TOKEN $password"; cat reply`,
      ),
      cell("each", "all over='[password]'", shell("inner", "true")),
      shell("list", "cat accounts"),
      cell("each", "every over=list.output", shell("use", "true")),
    ),
    "--input",
    `password=${input}`,
  );
  for (const text of await bothFormats(project)) {
    expect([...secrets, "north-nine"].filter((secret) => text.includes(secret))).toEqual([]);
    expect(text).toMatch(/exports REGION[^]*\*\*\* \*\*\* \*\*\*\n[^]*token: string/);
  }
});

test("a large log is cut to its start and end, and the report says so", async () => {
  const project = createProject();
  await project.run(
    pipeline(shell("long", "seq 1000000"), shell("bar", "seq 50000 | tr '\\n' '\\r'; echo; echo boom; exit 1")),
  );
  for (const text of await bothFormats(project)) {
    expect(text.length).toBeLessThan(100_000);
    expect(text).toMatch(/shortened from 6.6 MB[^]*\n1\n2\n[^]*left out of this report[^]*\n999999\n1000000/);
    expect(text).toMatch(/left out of this report …\]\nboom/);
  }
});

test("two runs are compared by input, cell and source, and outputs that are too long are not called the same", async () => {
  const project = createProject();
  const steps = [shell("same", "echo one"), shell("say", 'echo "$word"'), shell("long", 'seq 20000; echo "$word"')];
  const run = async (word, ...cells) =>
    (await project.run(pipeline({ inputs: { word: {} } }, ...cells), "--input", `word=${word}`)).report.run;
  const before = await run("red", steps[0], shell("dropped", "true"), ...steps.slice(1));
  const after = await run("tan", ...steps, shell("added", "false"));

  const { json } = await project.lanebook("compare", before, "last", "--json");
  expect(json).toMatchObject({ before, after, values: [{ name: "word", before: "red", after: "tan" }] });
  expect(json.cells.map(({ key, output, differs }) => [key, output, differs])).toEqual([
    ["same", "same", false],
    ["dropped", "same", true],
    ["say", "differs", true],
    ["long", "unknown", false],
    ["added", "same", true],
  ]);
  const { stdout } = await project.lanebook("compare", before, after);
  expect(stdout).toMatch(/word +red → tan[^]*added +- → failed[^]*\n-:::shell\{#dropped\}/);
  expect((await project.lanebook("runs", "--search", "RED", "--origin", "cli", "--json")).json).toMatchObject([
    { run: before },
  ]);
});
