import { describe, expect, test } from "vitest";
import { Rig, run } from "../testing/rig.ts";

describe("each", () => {
  const fanOut = (options = "", edit = "x") => `
    shell list | ${edit}
    each all over=list.output ${options}
      shell work | echo $item`;
  const listing =
    (list, ...bad) =>
    ({ key, values }) =>
      key === "list" ? JSON.stringify(list) : bad.includes(values.item) ? false : `did ${values.item}`;

  test("gives each item its own cells, and the outputs in item order", () => {
    const rig = run(fanOut()).finish("list", '["a", {"n": 1}, "a"]');
    expect(rig.ran.slice(1)).toEqual(["all[a]/work", 'all[{"n":1}]/work', "all[a]~2/work"]);
    for (const key of rig.ran.slice(1).toReversed()) rig.finish(key, rig.task(key).values.index);
    expect(JSON.parse(rig.output("all"))).toEqual([
      { item: "a", status: "succeeded", output: "0" },
      { item: { n: 1 }, status: "succeeded", output: "1" },
      { item: "a", status: "succeeded", output: "2" },
    ]);
  });

  test("an empty list succeeds, and a value that is no list or too long a one fails", () => {
    expect(run(fanOut()).finish("list", "[]").output("all")).toBe("[]");
    expect(run(fanOut()).finish("list", "a\nb").reason("all")).toContain("needs a list");
    expect(
      run(fanOut())
        .finishAll(listing(Array.from({ length: 10_001 }, (_, n) => n)))
        .reason("all"),
    ).toContain("limit is 10000");
  });

  test("with 2 of 100 items failed, a resume runs exactly those", () => {
    const list = Array.from({ length: 100 }, (_, n) => `f${n}`);
    const rig = run(fanOut()).finishAll(listing(list, "f7", "f93"));
    expect(rig.reason("all")).toContain("2 of 100 items failed");
    expect(rig.resume(undefined, { retry: ["all[f7]"] }).finishAll().ran).toEqual(["all[f7]/work"]);
    expect(rig.resume().finishAll().ran).toEqual(["all[f93]/work"]);
    expect(rig.state.status).toBe("succeeded");
  });

  test("results survive a list that was reordered and grew, and a sample that became the whole", () => {
    const rig = run(fanOut("limit=2")).finishAll(listing(["a", "b", "c"]));
    expect(rig.state.instances.get("all").items).toEqual({ listed: 3, taken: 2 });
    expect(rig.resume(fanOut("", "y")).finishAll(listing(["d", "b", "c", "a"])).ran).toEqual([
      "list",
      "all[d]/work",
      "all[c]/work",
    ]);
  });

  test("concurrency=1 takes one whole item at a time", () => {
    const rig = run(`
      each all over="['a', 'b']" concurrency=1
        shell one
        shell two`).finishAll();
    expect(rig.ran).toEqual(["all[a]/one", "all[a]/two", "all[b]/one", "all[b]/two"]);
  });

  test("every item gets to its approval before the run parks", () => {
    const list = JSON.stringify(Array.from({ length: 12 }, (_, n) => n));
    const rig = run(`each all over="${list}"\n  approval ok\n  shell work`, { canAsk: false });
    expect(rig.state.questions.size).toBe(12);
    expect(rig.answer("all[3]/ok").finishAll().ran).toEqual(["all[3]/work"]);
    expect(rig.state.questions.size).toBe(11);
  });

  test("a worktree is opened, set up and merged, and a resume finds it again without setting it up twice", () => {
    const rig = run(`
      each all over="['a']" worktree merge setup="npm ci"
        shell edit
        shell test`).finishAll(({ key }) => (key.endsWith("test") ? false : "tree"));
    expect(rig.ran).toEqual(["all[a]/all.worktree", "all[a]/all.setup", "all[a]/edit", "all[a]/test"]);
    expect(rig.task("all[a]/edit").worktree).toBe("tree");
    rig.resume().finishAll(() => ({ output: { text: "tree" }, note: "reused" }));
    expect(rig.ran).toEqual(["all[a]/all.worktree", "all[a]/test", "all[a]/all.merge"]);
  });
});

describe("loop", () => {
  const fixing = (max = 3) => `
    ai start
    loop green until="test.status == 'succeeded'" max=${max}
      shell test allow-failure
      ai fix on=failure continue=start | \${test.log}
    shell after | echo \${test.output}`;
  const passingIn =
    (round) =>
    ({ key, cell, values }) =>
      cell !== "test" ? { session: { id: key, totalUsd: 0 } } : Number(values.iteration) >= round ? key : false;

  test("ends as soon as until holds, and is read from outside by its last round", () => {
    const rig = run(fixing()).finishAll(passingIn(3));
    expect(rig.ran).toEqual([
      "start",
      "green#1/test",
      "green#1/fix",
      "green#2/test",
      "green#2/fix",
      "green#3/test",
      "after",
    ]);
    expect(Object.values(rig.task("after").references)).toEqual(["green#3/test"]);
    expect([rig.task("green#1/fix").fork.id, rig.task("green#2/fix").fork.id]).toEqual(["start", "green#1/fix"]);
  });

  test("fails in its last round without paying for one more fix, and a resume starts it afresh", () => {
    const rig = run(fixing(2)).finishAll(passingIn(9));
    expect(rig.ran.at(-1)).toBe("green#2/test");
    expect([rig.reason("green"), rig.statuses.after]).toEqual(["until= was still false after 2 rounds", "blocked"]);
    expect(rig.resume().finishAll(passingIn(1)).ran).toEqual(["green#1/test", "after"]);
  });

  test("a resume after a crash keeps its finished rounds", () => {
    const rig = run(fixing());
    for (const key of ["start", "green#1/test", "green#1/fix"]) rig.finish(key, passingIn(2)(rig.task(key)));
    expect(rig.crash().resume().finishAll(passingIn(2)).ran).toEqual(["green#2/test", "after"]);
  });

  test("waits its delay between rounds, and a cancel cuts that short", () => {
    const rig = run(`loop poll delay=2s until="probe.output == 'up'"\n  shell probe`).finishAll();
    expect(rig.ran).toHaveLength(1);
    expect(rig.elapse(2000).finishAll().signal({ type: "cancel" }).state.status).toBe("cancelled");
    expect(rig.ran).toHaveLength(2);
  });

  test("exports carry from round to round, and out", () => {
    const rig = run("loop twice max=2\n  shell count\nshell after").finishAll(({ exports }) => ({
      exports: { N: `${exports.N ?? ""}i` },
    }));
    expect(rig.task("after").exports).toEqual({ N: "ii" });
  });
});

describe("critiques", () => {
  const reviewed = (critic) => `
    ai draft | Write.
    shell render
    ${critic} review critiques=draft rounds=2 | Judge.
    shell publish needs=draft | echo \${draft.output}`;
  const revise = { verdict: "revise", note: "Shorter." };

  test("a revision repeats the path to the critic, and other dependants get the accepted version", () => {
    const rig = run(reviewed("ai")).finishAll(({ key }) =>
      key === "review" ? revise : key === "review@2" ? { verdict: "accept" } : key,
    );
    expect(rig.ran).toEqual(["draft", "render", "review", "draft@2", "render@2", "review@2", "publish"]);
    expect(rig.task("draft@2").prompt).toMatch(/^Write\.[^]*<last-answer>\ndraft\n[^]*Shorter\./);
    expect(rig.task("review@2").prompt).toContain("<work>\ndraft@2\n");
    expect(Object.values(rig.task("publish").references)).toEqual(["draft@2"]);

    const only = run(reviewed("ai"), { selection: { only: ["publish"] }, elsewhere: rig.results });
    expect(Object.values(only.task("publish").references)).toEqual(["draft@2"]);
    expect(run(reviewed("ai"), { selection: { stale: true }, elsewhere: rig.results }).ran).toEqual([]);
  });

  test("the critic fails when its rounds are used up", () => {
    const rig = run(reviewed("ai")).finishAll(({ cell }) => (cell === "review" ? revise : ""));
    expect([rig.reason("review@2"), rig.statuses.publish]).toEqual([
      "draft was not accepted in 2 reviews: Shorter.",
      "blocked",
    ]);
  });

  test("a person can ask for a revision of a parked run, and a partial run asks about the last version", () => {
    const rig = run(reviewed("approval"), { canAsk: false }).finishAll();
    expect(rig.answer("review", { decision: "revise", note: "Shorter." }).finishAll().ran).toEqual([
      "draft@2",
      "render@2",
    ]);
    expect(rig.answer("review@2").finishAll().ran).toEqual(["publish"]);
    const only = run(reviewed("approval"), { selection: { only: ["publish"] }, elsewhere: rig.results });
    expect([only.ran, only.statuses["review@2"]]).toEqual([[], "waiting"]);
  });
});

describe("sub-pipelines", () => {
  const subPipelines = { greet: "{inputs: {who: {}}}\nshell hello\nshell bye" };

  test("get their inputs, give their last output, keep their exports, and resume inside", () => {
    const cells = `
      shell name
      pipeline call src=greet with.who="\${name.output}"
      shell after | echo \${call.output}`;
    const rig = run(cells, { subPipelines }).finishAll(({ key }) =>
      key === "call/bye" ? false : { output: { text: key }, exports: { LAST: key } },
    );
    expect(rig.task("call/hello").values).toEqual({ who: "name" });
    rig.resume().finishAll(({ key }) => key);
    expect([rig.ran, Object.values(rig.task("after").references), rig.task("after").exports]).toEqual([
      ["call/bye", "after"],
      ["call/bye"],
      { LAST: "name" },
    ]);
  });

  test("are planned with their cells", () => {
    const { cells } = new Rig("pipeline call src=greet with.who=me", { subPipelines }).plan();
    expect(cells.map(({ key }) => key)).toEqual(["call", "call/hello", "call/bye"]);
  });

  test("a stub stands in for a whole one", () => {
    const rig = run("pipeline call src=greet with.who=me", {
      subPipelines,
      stubs: { call: { output: "hi", status: "succeeded" } },
    });
    expect([rig.ran, rig.output("call"), rig.state.status]).toEqual([[], "hi", "succeeded"]);
  });
});

describe("a stub", () => {
  const stub = (output) => ({ status: "succeeded", output: JSON.stringify(output) });

  test("of a critic can send the draft back, until the rounds are used up", () => {
    const stubs = { critic: stub({ verdict: "revise", note: "shorter" }) };
    const rig = run("ai draft\nai critic critiques=draft rounds=2", { stubs }).finishAll();
    expect([rig.ran, rig.state.status]).toEqual([["draft", "draft@2"], "failed"]);
    expect(rig.task("draft@2").prompt).toContain("shorter");
  });

  test("of a structured answer is an object in its container's output, as the real one is", () => {
    const rig = run("parallel all\n  ai plan outputs=risk", { stubs: { plan: stub({ risk: "low" }) } });
    expect(rig.output("all")).toBe('{"plan":{"risk":"low"}}');
  });
});
