import { expect, test } from "vitest";
import { codeFrame, nearest, parsePipeline, positionAt, resolveOptions, resolveValues } from "../index.ts";
import { cell, container, frontmatter, problems, shell } from "../testing/documents.ts";

const fenced = (kind, yaml, body = "Hi") => cell(kind, "", `~~~yaml options\n${yaml}\n~~~\n\n${body}`);
const variables = frontmatter("variables: { v: 1 }");
function read(source) {
  const pipeline = parsePipeline(source);
  expect(pipeline.diagnostics).toEqual([]);
  return pipeline;
}

test("options get their types", () => {
  expect(
    read(
      cell(
        "ai",
        'timeout=2m allow-failure=false tools=none allow="Bash(a, b), Read" env.A="" cache watch="src/*.{ts,js},b"',
      ),
    ).cells[0].options,
  ).toEqual({
    timeout: 120_000,
    "allow-failure": false,
    tools: [],
    allow: ["Bash(a, b)", "Read"],
    env: { A: "" },
    cache: true,
    watch: ["src/*.{ts,js}", "b"],
  });
});

test("the options fence takes YAML's lists and maps, and keeps values as typed", () => {
  const yaml = "allow: ['a, b']\nenv: { A: 1.10, B: no }\nschema:\n  $ref: '#/$defs/a'\n  minimum: 1";
  expect(read(fenced("ai", yaml)).cells[0].options).toEqual({
    allow: ["a, b"],
    env: { A: "1.10", B: "no" },
    schema: { $ref: "#/$defs/a", minimum: 1 },
  });
});

test("defaults reach shell, ai and git cells where they apply", () => {
  const source =
    frontmatter("defaults: { model: opus, timeout: 1, env: { A: a, B: b } }") +
    container("group", "", shell("env.B=c"), cell("ai", "timeout=2"), cell("approval"));
  expect([...read(source).byId.values()].map(({ options }) => options)).toEqual([
    {},
    { timeout: 1000, env: { A: "a", B: "c" } },
    { timeout: 2000, model: "opus", env: { A: "a", B: "b" } },
    {},
  ]);
});

test("options with references are checked once they have values", () => {
  const [late] = read(variables + cell("git", "action=commit retry=$v env.A=a env.B=$v paths=$v")).cells;
  expect(resolveOptions(late, () => "3")).toEqual({
    options: { action: "commit", retry: 3, env: { A: "a", B: "3" }, paths: ["3"] },
  });
  expect(late.options.env).toEqual({ A: "a" });
  expect(resolveOptions(late, () => "x")).toEqual({
    error: "`retry` cannot be `x`. Write a whole number of at least 0.",
  });
});

test("a list from a cell gives its items", () => {
  const [late] = read(variables + cell("git", "action=commit paths=$v")).cells;
  expect(resolveOptions(late, () => '["a, b"," c"]').options.paths).toEqual(["a, b", " c"]);
});

test("a git cell with code and no action is a script", () => {
  expect(read(cell("git", "interactive", "~~~\ngit gc\n~~~")).cells[0]).toMatchObject({
    kind: "git",
    script: { code: "git gc\n" },
  });
});

test("a definition changes with what a cell does, and not with how it is written", () => {
  const definition = (source) => read(source).cells[0].definition;
  const base = definition(shell("timeout=60 retry=1"));
  expect(definition(shell("retry=1 timeout=1m").replace("{", "[Title]{"))).toBe(base);
  const others = [
    shell("timeout=60"),
    shell("timeout=60 retry=1", "false"),
    shell("timeout=60 retry=1", "true", "js"),
    frontmatter("defaults: {cwd: a}") + shell("timeout=60 retry=1"),
  ];
  expect(others.map(definition)).not.toContain(base);
});

test.each([
  [shell("timout=1"), "unknown-option timout"],
  [shell("model=opus"), "unknown-option model"],
  [shell("constructor=1"), "unknown-option constructor"],
  [shell("retry=1 retry=2"), "repeated-option retry"],
  [shell("retry=1.5"), "bad-value 1.5"],
  [shell("env.A= manual"), "bad-value env.A= manual"],
  [shell("retry"), "bad-value retry"],
  [shell("timeout=0"), "bad-value 0"],
  [shell("timeout=1000h"), "bad-value 1000h"],
  [shell("env.a-b=1"), "bad-value env.a-b"],
  [shell("cwd=$HOME"), "unknown-reference $HOME"],
  [shell("cache"), "missing-option cache"],
  [shell("ready=true"), "missing-option ready"],
  [shell("background interactive"), "conflicting-options interactive"],
  [variables + cell("ai", "allow=Bash($v),Bash($HOME)"), "bad-value $v"],
  [cell("ai", "secrets=KEY"), "unknown-secret KEY"],
  [cell("approval", "choices=yes,no"), "refusing-choice yes,no"],
  [variables + fenced("ai", "if: !v && v"), "bad-yaml v"],
  [fenced("ai", "model: *a"), "bad-yaml *a", "bad-value model"],
  ["::git{action=branch}", "missing-option ::git{action=branch}"],
  ["::git{action=commit}", "missing-option ::git{action=commit}"],
  ["::pipeline", "missing-option ::pipeline"],
  [container("each", "", shell()), "missing-option ::::each{}"],
  [frontmatter("defaults: { cwd: $nope }") + shell() + shell(), "unknown-reference $nope"],
  [frontmatter("defaults: { needs: a }") + shell(), "unknown-option needs"],
  [frontmatter("defaults: { effort: hihg }") + shell(), "bad-value hihg"],
  [frontmatter("budget: $5") + shell(), "bad-value $5"],
  [frontmatter("varaibles: {}\ntitle: !x Mine\ntags: [a]") + shell(), "unknown-key varaibles"],
  [frontmatter("name: a\nname: b") + shell(), "repeated-key name"],
  [frontmatter("variables: { base-branch: a, UID: 1 }") + shell(), "bad-name base-branch", "bad-name UID"],
  [frontmatter("inputs: { n: { type: number, default: x } }") + shell(), "bad-value x"],
  [frontmatter("inputs: { n: hello }") + shell(), "bad-value hello"],
  [frontmatter("inputs: [n]\nsecrets: [n]") + shell(), "repeated-key n"],
  [frontmatter("triggers: { schedule: daily }") + shell(), "bad-value daily"],
  [`---\nname: a\n\n${shell()}---\n`, "unclosed-frontmatter ---"],
])("%j is reported", (source, ...expected) => expect(problems(source).sort()).toEqual(expected.sort()));

test("inputs and variables get their values", () => {
  const yaml =
    "inputs:\n  n: { type: number }\n  go: { type: boolean, default: No }\n  env: { choices: [dev, prod], default: dev }\nvariables: { a: 007, b: 1.10 }";
  const declared = read(frontmatter(yaml) + shell()).frontmatter;
  expect(resolveValues(declared, { n: "1.50" }, { a: "x" })).toEqual({
    values: { n: "1.50", go: "false", env: "dev", a: "x", b: "1.10" },
    diagnostics: [],
  });
  expect(resolveValues(declared, { evn: "dev", go: "maybe", env: "qa" }, { n: "1" }).diagnostics).toMatchObject([
    { code: "unknown-input", fix: "Did you mean `env`?" },
    { code: "unknown-variable" },
    { code: "missing-input" },
    { code: "bad-input" },
    { code: "bad-input", fix: "Give `dev` or `prod`." },
  ]);
});

test("a mistake is shown in its line", () => {
  const source = "\uFEFFone\r\n确\ttwo three\r\n";
  expect(positionAt(source, 1)).toEqual({ line: 1, column: 1 });
  expect(positionAt(source, 8)).toEqual({ line: 2, column: 3 });
  expect(codeFrame(source, { start: 8, end: 11 })).toBe("2 | 确 two three\n  |    ^^^");
  expect(codeFrame("x".repeat(9000), { start: 5000, end: 9000 }).length).toBeLessThan(300);
});

test("only a close word is suggested", () => {
  expect(
    ["retyr", "allow_failure", "deploy"].map((word) => nearest(word, ["retry", "allow-failure", "delay2x"])),
  ).toEqual(["retry", "allow-failure", undefined]);
});
