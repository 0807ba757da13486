import { describe, expect, test } from "vitest";
import { parsePipeline } from "../index.ts";
import { cell, container, FENCE, frontmatter, problems, shell } from "../testing/documents.ts";

const code = `${FENCE}bash\necho hi\n${FENCE}`;
const ids = (source) => [...parsePipeline(source).byId.keys()];

describe("spellings with one meaning", () => {
  const clean = `${frontmatter("variables:\n  v: 1")}:::shell[Greet]{#a retry=2}\n\n${code}\n\n:::\n\n${cell("ai", "#b needs=a", "One $v\n\nTwo")}`;
  const meaning = (source) => {
    const { byId, diagnostics } = parsePipeline(source);
    return [
      diagnostics,
      [...byId.values()].map(({ id, title, definition, edges, script }) => [id, title, definition, edges, script]),
    ];
  };

  test.each([
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["CR", clean.replaceAll("\n", "\r")],
    ["a BOM", `\uFEFF${clean}`],
    ["a blank line above the frontmatter", `\n${clean}`],
    ["no final newline", clean.trimEnd()],
    ["trailing spaces", clean.replace(/^[:`-].*|Two$/gm, "$& \t")],
    ["a capital", clean.replace(":::shell", ":::Shell")],
    ["spaces on the opening line", clean.replace(":::shell[Greet]{", "::: shell [Greet] { ")],
    ["no blank lines", clean.replace(/\n\n(?!Two)/g, "\n")],
    ["tildes", clean.replaceAll(FENCE, "~~~~")],
    ["longer fences", clean.replaceAll(":::", ":::::")],
    ["indentation", clean.replace(/(?<=\n\n:::[^]*|\n\n)^(?=.)/gm, "  ")],
    ["quotes", clean.replace("#a retry=2", "retry='2' id=\"a\"")],
    ["an options fence", clean.replace(" retry=2}", `}\n${FENCE}yaml options\nretry: 2\n${FENCE}`)],
  ])("%s", (_, source) => expect(meaning(source)).toEqual(meaning(clean)));
});

test.each([
  ["a cell that runs into the next", `:::shell\n${code}\n\n${shell()}`, "unclosed-cell :::shell"],
  ["a cell that runs to the end", ":::ai\nHello", "unclosed-cell :::ai"],
  ["a cell that runs into its container's end", `::::group\n:::ai\nHello\n::::\n`, "unclosed-cell :::ai"],
  ["an open container", `::::group\n${shell()}`, "unclosed-cell ::::group"],
  ["colons in code", shell("", "cat <<E\n:::\nE"), "closed-early :::"],
  ["colons in a container's example", `::::group\n${shell()}~~~\n::::\n~~~\n::::`, "closed-early ::::"],
  ["a note in a prompt", cell("ai", "", ":::note\nHi\n:::\nMore"), "stray-closing :::"],
  ["equal fences", `:::group\n${shell()}${shell()}:::\n`, "equal-fences :::group"],
  ["code left open", `:::shell\n${FENCE}bash\necho\n:::\n\n${shell()}`, "unclosed-code ```"],
  ["prose code left open", `${shell()}~~~\n${shell()}`, "unclosed-code ~~~"],
  ["prose code that a cell's fence ends", `${FENCE}\n${shell()}${shell()}`, "stray-closing :::"],
  ["a comment left open", `${shell()}<!--\n${shell()}`, "unclosed-comment <!--"],
  ["a comment that starts in a paragraph", `Off: <!--\n\n${shell()}-->\n`, "ambiguous-comment <!--"],
  ["a cell right after HTML", `<details>\n${shell()}`, "not-a-cell :::shell{}"],
  ["an indented cell", "    ::approval\n", "not-a-cell ::approval"],
  ["a quoted cell", "> ::approval\n", "not-a-cell ::approval"],
  ["a no-break space", "\u00a0::approval\n", "not-a-cell \u00a0::approval"],
  ["one colon", ":approval[Go?]\n", "not-a-cell :approval[Go?]"],
  ["a cell in a prompt", `::::ai\n${shell()}::::`, "misplaced-cell :::shell{}"],
  ["a slip in a kind", `:::shel\n${code}\n:::`, "unknown-kind shel"],
  ["another word for a kind", `:::bash\n${code}\n:::`, "unknown-kind bash"],
  ["our options on a foreign kind", `:::deploy{needs=a}\n${code}\n:::`, "unknown-kind deploy"],
  ["an unquoted brace", shell("cwd=${a}/b"), "bad-opening {cwd=${a}/b}"],
  ["a title without brackets", `:::shell Build it\n${code}\n:::`, "bad-opening Build it"],
  ["a dot in an id", shell("#a.b"), "bad-id .b"],
  ["a space in a list", shell("#a") + shell("#b") + shell("needs=a, b"), "unknown-option b"],
  ["a repeated id", shell("#a") + shell("#a"), "repeated-id a"],
  ["a repeated title", "::approval[Go]\n::approval[go!]", "repeated-id go!"],
  ["commands without a fence", cell("shell", "", "ls"), "missing-code ls"],
  ["commands beside the fence", cell("shell", "", `${code}\nls`), "unexpected-body ls"],
  ["two fences", cell("shell", "", `${code}\n~~~\nls\n~~~`), "extra-code ~~~"],
  ["a late options fence", cell("ai", "", "Hi\n~~~yaml options\nretry: 1\n~~~"), "misplaced-options ~~~"],
  ["an unknown language", shell("", "puts 1", "ruby"), "unknown-language ruby"],
  ["no prompt", "::ai[Hello]", "empty-cell ::ai[Hello]"],
  ["no cells", `# Notes\n\n${code}\n`, "no-cells"],
])("%s is one error", (_, source, expected) => expect(problems(source)).toEqual([expected]));

test("options over several lines are refused with the way out", () => {
  const [first] = parsePipeline(`:::shell{#a\n  retry=2}\n${code}\n:::`).diagnostics;
  expect(first).toMatchObject({ code: "bad-opening", fix: expect.stringContaining("yaml options") });
});

test.each([
  ["a comment", `<!--\n${shell("#off")}-->`],
  ["a code fence", `~~~markdown\n${shell("#off")}~~~`],
  ["a fence in a list", "1. ~~~\n   ::approval\n   ~~~"],
  ["a fence in a quote", "> ~~~\n> ::approval"],
  ["other directives", ":::note\nHi\n:::\n\n::: warning Careful\nHi\n:::\n\n::::{grid} 2\n:::api\n:::\n::::"],
  ["lookalikes", "::group::Build\n\n:: shell scripts\n\nnode:20 and `:::shell` and `<!--`\n\n\\:::shell"],
])("%s is prose", (_, prose) => {
  const source = `${prose}\n\n${shell("#on")}-->`;
  expect([ids(source), problems(source)]).toEqual([["on"], []]);
});

test("a cell in a list item or another tool's box is a cell", () => {
  const source = `1. First\n\n   :::shell{#a}\n   ~~~\n   if x; then\n     y\n   fi\n   ~~~\n   :::\n\n::::details\n${shell("#b")}::::`;
  expect([ids(source), problems(source)]).toEqual([["a", "b"], []]);
  expect(parsePipeline(source).cells[0].script.code).toBe("if x; then\n  y\nfi\n");
});

test("ids come from the title, else from the kind and position", () => {
  const source = `::approval[Don't ship v1.2!]\n::approval[Größe 确认]\n::approval[…]\n${shell()}${shell("#shell-1")}${shell()}`;
  expect(ids(source)).toEqual(["dont-ship-v1-2", "größe-确认", "approval-3", "shell-1-2", "shell-1", "shell-3"]);
});

test("every part of a cell has its span, whatever the line endings", () => {
  const source = `\uFEFF::: shell [A b] {#a cwd="x y" manual }\r\n~~~yaml options\r\nenv:\r\n  A: b\r\n~~~\r\n\r\n~~~sh\r\nls\r\n~~~\r\n\r\n:::\r\n`;
  const texts = JSON.stringify(parsePipeline(source).cells[0].syntax, (_, value) =>
    value?.end === undefined ? value : source.slice(value.start, value.end),
  );
  expect(JSON.parse(texts)).toMatchObject({
    colons: ":::",
    kind: "shell",
    title: "A b",
    attributeList: '{#a cwd="x y" manual }',
    id: "a",
    attributes: [
      { name: "cwd", text: "x y", span: 'cwd="x y"', key: "cwd", value: '"x y"' },
      { name: "manual", span: "manual" },
      { name: "env.A", text: "b", place: "fence", span: "A: b" },
    ],
    optionsFence: { content: "env:\r\n  A: b\r\n" },
    body: "~~~sh\r\nls\r\n~~~\r\n",
    code: { language: "sh", content: "ls\r\n" },
    closing: ":::",
  });
});

describe("limits", () => {
  const nested = (depth) => Array.from({ length: depth }).reduce((inner) => container("group", "", inner), shell());
  const leaves = (count, attributes = "") => `::approval{${attributes}}\n`.repeat(count);
  const messages = (source) => parsePipeline(source).diagnostics.map(({ message }) => message);

  test("a document at the limits is read", () => {
    expect(problems(nested(16))).toEqual([]);
    expect(parsePipeline(leaves(20_000)).cells.at(-1).edges).toHaveLength(1);
  });

  test.each([
    ["16 deep", () => nested(17)],
    ["20,000 cells", () => leaves(20_001)],
    ["10 MB", () => "é".repeat(5_300_000)],
    ["1,000,000 dependencies", () => leaves(1500, "needs=all")],
  ])("past %s it is refused", (limit, source) => expect(messages(source())).toEqual([expect.stringContaining(limit)]));

  test.each([
    ["quotes and lists", `${"> - ".repeat(100_000)}\n`],
    ["emphasis in a title", `::approval[${"*a _".repeat(2000)}]\n`],
    ["substitutions", shell("", '"$( ${a:- `'.repeat(30_000))],
    ["heredocs", shell("", "$(cat <<E\n".repeat(30_000))],
    ["an expression", cell("approval", "", `~~~yaml options\nif: ${"(!".repeat(100_000)}\n~~~`)],
    ["YAML", frontmatter(`x: ${"[".repeat(20_000)}`)],
  ])("deep nesting of %s overflows nothing", (_, text) => expect(ids(text + shell("#last"))).toContain("last"));
});
