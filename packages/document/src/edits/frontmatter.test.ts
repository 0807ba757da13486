import { expect, test } from "vitest";
import { parsePipeline } from "../parse.ts";
import { applyPatches, renameValue, setFrontmatter } from "./index.ts";

const set = (source, path, value) =>
  applyPatches(source, setFrontmatter(parsePipeline(source), path.split("."), value));
const framed = (yaml) => `---\n${yaml}---\n\nText\n`;

test.each([
  ["budget:   5 # dollars\n", "budget", "7", "budget:   7 # dollars\n"],
  ["name: a # x\n", "budget", "7", "name: a # x\nbudget: 7\n"],
  ["name:\n", "name", "a: b", 'name: "a: b"\n'],
  ["", "name", "a", "name: a\n"],
  ["description: |\n  one\n  two\nname: a\n", "description", "x", "description: x\nname: a\n"],
  ["name: a\n", "variables.V", "007", "name: a\nvariables:\n  V: 007\n"],
  ["variables:\nname: a\n", "variables.V", "1", "variables:\n  V: 1\nname: a\n"],
  ["variables:\n    A: 1\n\n# end\n", "variables.B", "", 'variables:\n    A: 1\n    B: ""\n\n# end\n'],
  ["variables: {A: 1}\n", "variables.B", "a, b", 'variables: {A: 1, B: "a, b"}\n'],
  ["inputs:\n  t: {}\n", "inputs.t.default", "1", "inputs:\n  t: { default: 1 }\n"],
  ["inputs:\n  t:\n", "inputs.t.description", "Id", "inputs:\n  t: { description: Id }\n"],
  [
    "inputs:\n  t:\n    type: number\n",
    "inputs.t.choices",
    ["1", "2"],
    "inputs:\n  t:\n    type: number\n    choices: [1, 2]\n",
  ],
  ["secrets:\n  - A\nname: a\n", "secrets", ["A", "B"], "secrets: [A, B]\nname: a\n"],
  ["inputs:\n  t: { type: number, default: 1 }\n", "inputs.t.type", undefined, "inputs:\n  t: { default: 1 }\n"],
  ["inputs:\n  t:\n    type: number\n", "inputs.t.type", undefined, "inputs:\n  t: {}\n"],
  ["inputs:\n  t:\n    type: number\nname: a\n", "inputs.t", undefined, "name: a\n"],
  ["name: [unclosed\n", "budget", "1", "name: [unclosed\n"],
])("in %j, %s becomes %j", (before, path, value, after) => {
  expect(set(framed(before), path, value)).toBe(framed(after));
  const windows = (text) => `\uFEFF${framed(text).replaceAll("\n", "\r\n")}`;
  expect(set(windows(before), path, value)).toBe(windows(after));
});

test.each(["# Title\n", "\uFEFF# Title\r\n"])(
  "frontmatter comes with its first key and goes with its last: %j",
  (source) => {
    const added = set(source, "budget", "5");
    expect(parsePipeline(added).frontmatter.budget).toBe(5);
    expect(set(added, "budget", undefined)).toBe(source);
  },
);

test("references follow a renamed input", () => {
  const source = (name) =>
    `---\ninputs:\n  ${name}: {}\n---\n:::ai{if="${name} != 'ticket'"}\nThe ticket $${name}, \${${name}}, $tickets\n:::\n`;
  const before = source("ticket");
  expect(applyPatches(before, renameValue(parsePipeline(before), "inputs", "ticket", "issue"))).toBe(source("issue"));
});
