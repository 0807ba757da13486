import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parsePipeline } from "../parse.ts";
import {
  applyPatches,
  bodyLocator,
  bodyOf,
  printCell,
  printPipeline,
  renameCell,
  setBody,
  setOption,
  setTitle,
} from "./index.ts";

const F = "```";

/** Applies an edit to the cell with that id, or to the first. */
function edit(source, change, id?) {
  const pipeline = parsePipeline(source);
  return applyPatches(source, change(pipeline, id ? pipeline.byId.get(id) : pipeline.cells[0]));
}

const option = (source, name, value, id?) =>
  edit(source, (pipeline, cell) => setOption(pipeline, cell, name, value), id);
const body = (source, text, id?) => edit(source, (pipeline, cell) => setBody(pipeline, cell, text), id);
const title = (source, text) => edit(source, (pipeline, cell) => setTitle(pipeline, cell, text));
const awkward = fc.string({
  unit: fc.constantFrom(..."ab []{}\"'\\*_`$:#&;=,<é語", "amp;", ":::", F, "\n"),
  maxLength: 12,
});

describe("options", () => {
  test.each([
    ["::git", "action", "push", "::git{action=push}"],
    ["::git[Push]{#p}", "manual", true, "::git[Push]{#p manual}"],
    ["::git{ #p  retry=1 }", "retry", 12, "::git{ #p  retry=12 }"],
    ["::git{name='a'  #p}", "name", "fix/${ticket}", '::git{name="fix/${ticket}"  #p}'],
    ["::git{#p}", "paths", ["a", "b"], "::git{#p paths=a,b}"],
    ["::git{#p}", "if", 'a.output == "x"', `::git{#p if='a.output == "x"'}`],
    ["::git{#p manual retry=1}", "manual", undefined, "::git{#p retry=1}"],
    ["::git{manual #p}", "manual", undefined, "::git{#p}"],
    ["::git[Push]{manual}", "manual", undefined, "::git[Push]"],
  ])("%s with %s=%s", (source, name, value, expected) => expect(option(source, name, value)).toBe(expected));

  test("a value that Prettier would rewrite goes in a fence, which goes with its last option", () => {
    const plain = `:::shell{#a}\r\n\r\n${F}bash\r\nls\r\n${F}\r\n\r\n:::\r\n`;
    const fenced = option(plain, "watch", ["src/**", "*.json"]);
    expect(fenced).toBe(
      plain.replace(`${F}bash`, `${F}yaml options\r\nwatch: [src/**, "*.json"]\r\n${F}\r\n\r\n${F}bash`),
    );
    expect(option(fenced, "watch", undefined)).toBe(plain);
  });

  test("a leaf that gains a fence gains a closing line, and its container a longer one", () => {
    expect(option(":::group\n::git{#c action=commit paths=a}\n:::\n", "paths", ["*.md"], "c")).toBe(
      `::::group\n:::git{#c action=commit}\n\n${F}yaml options\npaths: ["*.md"]\n${F}\n\n:::\n::::\n`,
    );
  });

  test("an option in the fence is changed there, and comments stay", () => {
    const source = `:::ai\n${F}yaml options\nmodel:   opus # best\nenv:\n  A: 1\n${F}\nHi\n:::\n`;
    expect(option(source, "model", "haiku")).toBe(source.replace("opus", "haiku"));
    expect(option(source, "env.A", "2")).toBe(source.replace("A: 1", "A: 2"));
    expect(option(source, "env.A", undefined)).toBe(source.replace("env:\n  A: 1\n", ""));
  });

  test("any text reads back as it was set", async () => {
    const check = (first, second) => {
      const source = option(option("::git{#a action=push}\n", "name", first), "name", second);
      expect(parsePipeline(source).cells[0].syntax.attributes.at(-1).text).toBe(second);
    };
    await fc.assert(fc.property(awkward, awkward, check), { seed: 1, numRuns: 300 });
  });
});

describe("titles and ids", () => {
  test("a title is added, changed and removed", () => {
    expect(title("::git{#a}", "Push [fast]")).toBe("::git[Push [fast]]{#a}");
    expect(title("::git[Push]{#a}", "1) or 2]")).toBe("::git[1) or 2\\]]{#a}");
    expect(title("::git[Push]{#a}", " ")).toBe("::git{#a}");
  });

  test("any title reads back as it was set", async () => {
    const check = (text) => {
      const [cell] = parsePipeline(title("::git{#a action=push}", text)).cells;
      expect(cell.title ?? "").toBe(text.replace(/\s+/g, " ").trim());
    };
    await fc.assert(fc.property(awkward, check), { seed: 2, numRuns: 300 });
  });

  test("an id that came from the title is written down if others use it", () => {
    expect(title(":::ai[Plan]\nGo\n:::\n:::ai\n${plan.output}\n:::", "Think")).toMatch(/^:::ai\[Think\]\{#plan\}\n/);
    expect(title(":::ai[Plan]\nGo\n:::", "Think")).toMatch(/^:::ai\[Think\]\n/);
  });

  test("references follow a rename, and nothing else does", () => {
    const source = (id) =>
      [
        `:::ai{#${id}}\nA plan\n:::`,
        "The plan and ${plan.output} in prose.",
        `:::shell{#plan-b needs="${id}:failure, x" stdin=${id}.output if="${id}.output != 'plan.output'" cwd="\${${id}.output.dir}"}`,
        `${F}bash\necho plan "\${${id}.lines}" \\\${plan.output} \${plan-b.exit} $plan\n${F}\n:::`,
        `:::shell\n${F}python\nprint("\${plan.output}")\n${F}\n:::`,
        `:::ai{continue=${id}}\n${F}yaml options\nneeds: [${id}]\n${F}\n\${${id}.output:-plan}\n:::`,
      ].join("\n");
    expect(edit(source("plan"), (pipeline, cell) => renameCell(pipeline, cell, "設計"))).toBe(source("設計"));
  });
});

describe("bodies", () => {
  test("lines that did not change keep their endings and indentation", () => {
    const source = `\uFEFF  :::shell\r\n  ${F}sh\r\n  a\n b\r\n  c\r\n  ${F}\r\n  :::`;
    expect(body(source, "a\nb\nc!\nd")).toBe(source.replace("  c", "  c!\r\n  d"));
  });

  test("an offset of the source is found in the body", () => {
    const source = `  :::shell\r\n  ${F}\r\n  a\r\n b\n     c\r\n  ${F}\r\n  :::`;
    const pipeline = parsePipeline(source);
    const [text, locate] = [bodyOf(pipeline, pipeline.cells[0]), bodyLocator(pipeline, pipeline.cells[0])];
    for (const letter of "abc") expect(locate(source.indexOf(letter))).toBe(text.indexOf(letter));
    expect(locate(0)).toBeUndefined();
  });

  test("fences grow to hold what is typed", () => {
    const source = `::::group\n:::shell{#a}\n${F}sh\nls\n${F}\n:::\n::::\n`;
    expect(body(source, `${F}\n:::`, "a")).toBe(
      `:::::group\n::::shell{#a}\n${F}\`sh\n${F}\n:::\n${F}\`\n::::\n:::::\n`,
    );
  });

  test("a leaf takes a body", () => {
    expect(body("::approval[Ship?]\n", "Sure?")).toBe(":::approval[Ship?]\n\nSure?\n\n:::\n");
  });

  test.each(["shell", "ai"])("any %s body reads back, and the cell below is unharmed", async (kind) => {
    const check = (texts, ending) => {
      let source = printPipeline({}, [
        { kind: "group", children: [{ kind, id: "a" }] },
        { kind: "approval", id: "z" },
      ]);
      source = source.replaceAll("\n", ending);
      for (const text of texts) {
        source = body(source, text, "a");
        const pipeline = parsePipeline(source);
        expect([...pipeline.byId.keys()]).toEqual(["group-1", "a", "z"]);
        const read = bodyOf(pipeline, pipeline.byId.get("a"));
        expect(kind === "ai" ? read.trim() : read).toBe(kind === "ai" ? text.trim() : text);
        expect(source.replaceAll(ending, "")).not.toMatch(/[\r\n]/);
      }
    };
    await fc.assert(fc.property(fc.array(awkward, { maxLength: 4 }), fc.constantFrom("\n", "\r\n"), check), {
      seed: 3,
      numRuns: 300,
    });
  });
});

test("a printed pipeline reads as a person would write it", () => {
  const source = printPipeline(
    { name: "ship", inputs: { ticket: { description: "Issue" } }, variables: { V: "1.10" } },
    [
      "# Ship",
      {
        kind: "loop",
        id: "green",
        options: { until: "test.exit == 0" },
        children: [{ kind: "shell", id: "test", body: "npm test" }],
      },
      { kind: "git", title: "Push", options: { action: "push" } },
    ],
  );
  expect(source).toBe(
    "---\nname: ship\ninputs:\n  ticket: { description: Issue }\nvariables:\n  V: 1.10\n---\n\n# Ship\n\n" +
      `::::loop{#green until="test.exit == 0"}\n\n:::shell{#test}\n\n${F}bash\nnpm test\n${F}\n\n:::\n\n::::\n\n::git[Push]{action=push}\n`,
  );
  expect(parsePipeline(source).diagnostics).toEqual([]);
});

test("a schema is printed in the options fence", () => {
  const schema = { type: "object", properties: { n: { enum: [1, "1"] } } };
  const [cell] = parsePipeline(printCell({ kind: "ai", body: "Go", options: { schema } })).cells;
  expect(cell.options.schema).toEqual(schema);
});
