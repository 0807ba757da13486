import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMON_OPTIONS, FIELDS, KINDS, parsePipeline } from "./index.ts";
import { frontmatter, shell } from "./testing/documents.ts";

const manual = readFileSync(join(import.meta.dirname, "../../../docs/format.md"), "utf8");
const examples = [...manual.matchAll(/^(`{3,})(markdown|yaml)\n([^]*?)\n\1$/gm)];

test("every example in the manual is a pipeline without a fault", () => {
  expect(examples.length).toBeGreaterThan(5);
  for (const [, , language, text] of examples) {
    expect(parsePipeline(language === "yaml" ? frontmatter(text) + shell() : text).diagnostics, text).toEqual([]);
  }
});

function table(options) {
  const rows = options.map(({ name, type, choices, help, required, default: otherwise }) => {
    const value = choices?.map((choice) => `\`${choice}\``).join(", ") ?? type;
    return `| \`${name}\` | ${value} | ${required ? "required" : otherwise ? `\`${otherwise}\`` : ""} | ${help} |\n`;
  });
  return `| Option | Value | Default | Meaning |\n| --- | --- | --- | --- |\n${rows.join("")}\n`;
}

const section = (heading) => manual.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`));

test("the manual's option tables are those of the code", () => {
  expect(section("Options of every cell")).toContain(table(COMMON_OPTIONS));
  for (const { kind, options } of Object.values(KINDS)) {
    const own = [...options.values()].filter((option) => !COMMON_OPTIONS.includes(option));
    expect(section(`\`${kind}\``)).toContain(own.length > 0 ? table(own) : "no options of its own");
  }
});

test("the manual names every field, and every option that takes no references or no default", () => {
  for (const field of FIELDS) expect(manual).toContain(`\${id.${field}}`);
  const named = (start) =>
    new Set(
      manual
        .split(start)[1]
        .split("\n")[0]
        .match(/(?<=`)[a-z-]+(?=`)/g),
    );
  const optionsOf = (kinds) => kinds.flatMap(({ options }) => [...options.values()]);
  const names = (options) => new Set(options.map(({ name }) => name));
  expect(named("These take no references")).toEqual(
    names(
      optionsOf(Object.values(KINDS)).filter(
        ({ references, type }) => !references && type !== "expression" && type !== "reference",
      ),
    ),
  );
  expect(named("These cannot have a default")).toEqual(
    names(optionsOf([KINDS.shell, KINDS.ai, KINDS.git]).filter(({ inherited }) => !inherited)),
  );
});
