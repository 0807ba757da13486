import { expect, test } from "vitest";
import { checkExpectations, parsePipeline } from "../index.ts";
import { cell, container, problems, shell } from "../testing/documents.ts";

const ai = (attributes, prompt?) => cell("ai", attributes, prompt);
const approval = (attributes) => cell("approval", attributes);

function edges(...cells) {
  const { byId, diagnostics } = parsePipeline(cells.join(""));
  expect(diagnostics).toEqual([]);
  const describe = ({ why, from, on }) => `${why} ${from}${on && on !== "success" ? `:${on}` : ""}`;
  return Object.fromEntries([...byId.values()].map(({ id, edges }) => [id, edges.map(describe).join(", ")]));
}

test("a cell follows the one above unless it says otherwise", () => {
  expect(
    edges(shell("#a"), shell("#b"), shell("#c needs=none"), shell('#d needs="a, c"'), shell("#e needs=all")),
  ).toEqual({
    a: "",
    b: "order a",
    c: "",
    d: "needs a, needs c",
    e: "needs a, needs b, needs c, needs d",
  });
});

test("handlers are side branches that the next ordinary cell waits for", () => {
  expect(
    edges(
      shell("#a"),
      shell("#logs on=failure"),
      shell("#tidy on=always"),
      shell("#b"),
      shell("#c needs=a:failure,b"),
      shell("#d needs=b"),
      shell("#e needs=all"),
    ),
  ).toEqual({
    a: "",
    logs: "order a:failure",
    tidy: "order a:always, handler logs",
    b: "order a, handler logs, handler tidy",
    c: "needs a:failure, needs b",
    d: "needs b",
    e: "needs a, needs b, needs d, handler logs, handler tidy, handler c",
  });
});

test("in a parallel only a handler follows its neighbour", () => {
  expect(
    edges(container("parallel", "#p", shell("#a"), shell("#fix on=failure"), shell("#b")), shell("#c needs=a")),
  ).toEqual({
    p: "",
    a: "",
    fix: "order a:failure",
    b: "",
    c: "needs a",
  });
});

test("an approval holds back what does not follow it already", () => {
  const inside = container("parallel", "#p needs=c", approval("#inner"), shell("#e"));
  expect(
    edges(
      shell("#a"),
      approval("#ok"),
      shell("#b"),
      shell("#c needs=a"),
      shell("#d needs=b"),
      shell("#h needs=a:always"),
      inside,
    ),
  ).toMatchObject({
    b: "order ok",
    c: "needs a, approval ok",
    d: "needs b",
    h: "needs a:always",
    e: "approval inner",
  });
});

test("whatever reads a cell waits for it, but `until` does not", () => {
  const loop = container("loop", '#l until="d.exit == 0" if="a.output"', ai("#d continue=a"));
  expect(
    edges(ai("#a"), shell("#b", "echo ${a.output} ${a.log}"), shell("#c needs=none stdin=a.output"), loop),
  ).toMatchObject({
    b: "order a, reference a",
    c: "reference a",
    l: "order c, reference a",
    d: "reference a",
  });
});

test("a review repeats the path from draft to critic, and all else waits for its verdict", () => {
  const cells = [
    container("group", "#draft", ai("#part")),
    shell("#build"),
    shell("#side needs=part"),
    ai("#critic needs=build critiques=draft"),
    shell("#ship", "echo ${build.output}"),
  ];
  expect(parsePipeline(cells.join("")).byId.get("critic").review).toEqual(["draft", "build", "critic"]);
  expect(edges(...cells)).toMatchObject({
    build: "order draft",
    side: "needs part, final critic",
    ship: "order critic, reference build, final critic",
  });
});

test("a review takes in the critic of one that it overlaps", () => {
  const cells = [ai("#a"), ai("#b"), ai("#of-a needs=b critiques=a"), ai("#of-b needs=b critiques=b")];
  expect(edges(...cells)).toMatchObject({ "of-a": "needs b, reference a, final of-b", "of-b": "needs b, reference b" });
  expect(parsePipeline(cells.join("")).byId.get("of-a").review).toEqual(["a", "b", "of-a", "of-b"]);
});

test("a cell that reads into a container with retries waits for its last attempt", () => {
  expect(edges(container("group", "#g retry=1", shell("#a"), shell("#b")), shell("#c needs=a"))).toMatchObject({
    b: "order a",
    c: "needs a, final g",
  });
});

test.each([
  ["an unknown cell", shell("#build") + shell("needs=biuld"), "unknown-reference biuld"],
  ["an unknown condition", shell("#a") + shell("needs=a:fail"), "bad-value a:fail"],
  ["a handler of nothing", shell("on=failure"), "unattached-handler failure"],
  [
    "a name inside an each",
    container("each", 'over="[1]"', shell("#a")) + shell("", "echo ${a.output}"),
    "inside-each ${a.output}",
  ],
  ["a critic of no sibling", container("group", "", ai("#a")) + ai("critiques=a"), "bad-value a"],
  ["two critics", ai("#a") + ai("critiques=a") + approval("critiques=a"), "second-critic a"],
  ["continuing a script", shell("#a") + ai("continue=a"), "bad-value a"],
  ["a cell that reads itself", shell("#a", "echo ${a.output}"), "cycle ${a.output}"],
  ["a child that needs its container", container("group", "#g", shell("needs=g")), "cycle g"],
  ["a container that reads its child", container("group", "if=a.output", shell("#a")), "cycle a.output"],
  [
    "a way out of a loop and back",
    container("loop", "", shell("#a"), shell("needs=c")) + shell("#c needs=a"),
    "cycle c",
  ],
])("%s is refused", (_, source, expected) => expect(problems(source)).toEqual([expected]));

test("a way out of a group and back is no cycle", () => {
  expect(problems(container("group", "", shell("#a"), shell("needs=c")) + shell("#c needs=a"))).toEqual([]);
});

test("a cycle is named by its path, however long", () => {
  const message = (source) => parsePipeline(source).diagnostics.map((each) => each.message);
  expect(message(shell("#a needs=c") + shell("#b") + shell("#c"))).toEqual([
    "These cells wait for each other: a → c → b → a.",
  ]);
  expect(message(`::approval{needs=approval-20000}\n${"::approval\n".repeat(19_999)}`)).toEqual([
    expect.stringContaining("(19989 more)"),
  ]);
});

test("needs may be written as a list in brackets", () => {
  expect(edges(shell("#a"), shell("#b"), shell('#c needs="[a, b]"')).c).toBe("needs a, needs b");
});

const choosing = "---\ninputs:\n  to: { choices: [staging, production] }\n---\n\n";
test.for([
  [choosing + shell(`if="to == 'prod'"`), "error bad-expression"],
  [choosing + shell(`if="to != 'staging'"`), ""],
  [approval("#a choices=x,y") + shell(`if="'z' == a.output"`), "error bad-expression"],
  [ai("#a outputs=risk") + shell("", "echo ${a.output.rsk}"), "error unknown-reference"],
  [ai("#a outputs=risk") + shell("", "echo ${a.output.summary}"), "warning unknown-field"],
  [ai("#a outputs=risk") + shell("", "echo ${a.output.summary:-none} ${a.output.risk}"), ""],
  [shell("#a") + shell(`if="a.status == 'failed'"`), "warning unseen-failure"],
  [shell("#a") + shell('if="a.exit != 0"'), "warning unseen-failure"],
  [shell("#a") + shell('if="a.exit == 0"'), ""],
  [shell("#a") + shell('on=always if="a.exit != 0"'), ""],
  [shell("#a allow-failure") + shell('if="a.exit != 0"'), ""],
  [container("loop", 'until="a.exit == 0"', shell("#a")), "warning unseen-failure"],
])("what a cell reads or tests is held against what can happen: %#", ([source, expected]) => {
  expect(
    checkExpectations(parsePipeline(source))
      .map(({ severity, code }) => `${severity} ${code}`)
      .join(),
  ).toBe(expected);
});
