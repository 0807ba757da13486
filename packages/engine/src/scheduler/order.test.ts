import { describe, expect, test } from "vitest";
import { run } from "../testing/rig.ts";

const failing =
  (...keys) =>
  ({ key }) =>
    keys.includes(key) ? false : key;

describe("order", () => {
  test("a cell starts the moment its own edges allow, not in waves", () => {
    const rig = run(`
      shell slow
      shell quick needs=none
      shell next
      shell join needs=slow,next`);
    expect(rig.ran).toEqual(["slow", "quick"]);
    expect(rig.finish("quick").finish("next").ran).toEqual(["slow", "quick", "next"]);
    expect(rig.finish("slow").finish("join").state.status).toBe("succeeded");
  });

  test("a failure blocks what follows, names itself, and lets other branches finish", () => {
    const rig = run(`
      shell build
      shell test
      shell deploy
      shell docs needs=none`).finishAll(failing("build"));
    expect(rig.statuses).toEqual({ build: "failed", test: "blocked", deploy: "blocked", docs: "succeeded" });
    expect(rig.reason("deploy")).toBe("blocked by build");
    expect(rig.state).toMatchObject({ status: "failed", reason: { message: "build failed: exited with 1" } });
  });

  test("cells after a skipped or manual one carry on", () => {
    const rig = run(`
      shell a if="1 == 2"
      shell b manual
      shell c`).finishAll();
    expect(rig.statuses).toEqual({ a: "skipped", b: "skipped", c: "succeeded" });
  });

  test.each(['if="1 == 2"', "manual"])("a failure does not slip past a cell with %s", (option) => {
    const rig = run(`
      shell a
      shell b ${option}
      shell c`).finishAll(failing("a"));
    expect(rig.statuses).toEqual({ a: "failed", b: "blocked", c: "blocked" });
  });

  test("a failure does not slip past a handler that was not needed", () => {
    const rig = run(`
      shell build
      shell deploy
      shell rollback on=failure
      shell announce needs=rollback`).finishAll(failing("build"));
    expect(rig.statuses).toEqual({ build: "failed", deploy: "blocked", rollback: "skipped", announce: "blocked" });
  });

  test("a handler absorbs nothing, but allow-failure does, and the next cell waits for the handler", () => {
    const cells = (option) => `
      shell test ${option}
      shell fix on=failure | echo \${test.exit} \${test.status}
      shell ship`;
    expect(run(cells("")).finishAll(failing("test")).statuses).toEqual({
      test: "failed",
      fix: "succeeded",
      ship: "blocked",
    });
    const allowed = run(cells("allow-failure")).finish("test", false);
    expect(allowed.ran).toEqual(["test", "fix"]);
    expect(Object.values(allowed.task("fix").references)).toEqual(["1", "failed"]);
    expect(allowed.finishAll().state.status).toBe("succeeded");
    expect(run(cells("allow-failure")).finishAll(failing("test", "fix")).statuses.ship).toBe("blocked");
  });

  test("a clean-up waits for the handler above it, and runs even if that fails", () => {
    const rig = run(`
      shell deploy
      shell rollback on=failure
      shell tidy on=always`).finishAll(failing("deploy", "rollback"));
    expect(rig.ran).toEqual(["deploy", "rollback", "tidy"]);
  });

  test("reading an unallowed failure blocks the reader, and a missing value fails it unless it has a fallback", () => {
    const rig = run(`
      shell bad
      shell off needs=none if=false
      shell reader needs=none | echo \${bad.output}
      shell strict needs=none | echo \${off.output}
      shell lenient needs=none | echo \${off.output:-none}`).finishAll(failing("bad"));
    expect(rig.statuses).toMatchObject({ reader: "blocked", strict: "failed", lenient: "succeeded" });
    expect(rig.reason("strict")).toContain("off did not run");
  });

  test("a child never starts before its container, and a skipped container skips it", () => {
    const rig = run(`
      shell first
      group steps
        shell inner needs=none
      group off if=false
        shell never`);
    expect(rig.ran).toEqual(["first"]);
    expect(rig.finishAll().statuses).toMatchObject({ steps: "succeeded", off: "skipped", never: "skipped" });
  });

  test("a parallel gives its children's outputs by id, and a group its last ordinary cell's", () => {
    const rig = run(`
      parallel both
        shell a
        group lane
          shell b
          shell tidy on=always
      shell use | echo \${both.output.lane.x}`).finishAll(({ key }) => (key === "b" ? '{"x": 1.10}' : key));
    expect(JSON.parse(rig.output("both"))).toEqual({ a: "a", lane: '{"x": 1.10}' });
    expect(Object.values(rig.task("use").references)).toEqual(["1.10"]);
  });

  test("fail-fast stops the other children, and still runs the handler", () => {
    const rig = run(`
      parallel checks fail-fast concurrency=2
        shell a
        shell report on=failure
        shell b
        shell c`).finishAll(failing("a"));
    expect(rig.statuses).toEqual({
      checks: "failed",
      a: "failed",
      report: "succeeded",
      b: "cancelled",
      c: "cancelled",
    });
    expect(rig.ran).not.toContain("c");
  });
});

describe("attempts", () => {
  test("retry waits its delay, and a timeout ends one attempt", () => {
    const rig = run("shell a retry=2 retry-delay=5s timeout=1m").finish("a", false);
    expect(rig.running.size).toBe(0);
    rig.elapse(5000).elapse(60_000).finish("a").elapse(5000).finish("a");
    expect(rig.state.instances.get("a").attempts.map(({ reason }) => reason?.code)).toEqual([
      "exited",
      "timed-out",
      undefined,
    ]);
    expect(rig.state.status).toBe("succeeded");
  });

  test("a retried group starts from its first cell, and a retried parallel repeats only what failed", () => {
    let failures = 0;
    const once = ({ key }) => (key === "b" && failures++ % 2 === 0 ? false : "");
    const cells = (kind) => `
      ${kind} both retry=1
        shell a
        shell b
      shell after`;
    expect(run(cells("group")).finishAll(once).ran).toEqual(["a", "b", "a", "b", "after"]);
    expect(run(cells("parallel")).finishAll(once).ran).toEqual(["a", "b", "b", "after"]);
  });

  test("a container's timeout stops its cells and fails it", () => {
    const rig = run(`
      group steps timeout=1s
        shell a
        shell b
        shell tidy on=always`);
    expect(rig.elapse(1000).finishAll().statuses).toEqual({
      steps: "failed",
      a: "cancelled",
      b: "cancelled",
      tidy: "succeeded",
    });
  });

  test("a cancel lets always cells run, and a second one stops them", () => {
    const cells = `
      shell work
      shell rollback on=failure
      shell next
      shell tidy on=always`;
    const rig = run(cells).signal({ type: "cancel" }).finishAll();
    expect(rig.statuses).toEqual({ work: "cancelled", rollback: "skipped", next: "cancelled", tidy: "succeeded" });
    expect(rig.state.status).toBe("cancelled");
    expect(
      run(cells).signal({ type: "cancel" }).finish("work").signal({ type: "cancel" }).finishAll().statuses.tidy,
    ).toBe("cancelled");
  });

  test("a background cell that dies with an error fails the run", () => {
    const rig = run(`
      shell server background
      shell test`).finish("server");
    rig.signal({ type: "exited-later", stamp: rig.task("server").stamp, exitCode: 3 }).finishAll();
    expect([rig.state.status, rig.statuses.server]).toEqual(["failed", "failed"]);
  });
});

describe("concurrency", () => {
  const many = (kind, head = "parallel all") =>
    `${head}\n${Array.from({ length: 12 }, (_, n) => `  ${kind} c${n}`).join("\n")}`;

  test("is 8 by default, and 4 for AI cells", () => {
    expect([run(many("shell")).running.size, run(many("ai")).running.size]).toEqual([8, 4]);
  });

  test("a container's own replaces the defaults, but not a cap that the user set", () => {
    expect(run(many("ai", "parallel all concurrency=10")).running.size).toBe(10);
    expect(run(many("ai", "parallel all concurrency=10"), { concurrency: 3 }).running.size).toBe(3);
  });

  test("a cell that waits for a person takes no slot", () => {
    const rig = run(many("ai"));
    expect(rig.signal({ type: "paused", stamp: rig.task("c0").stamp, paused: true }).running.size).toBe(5);
  });
});

describe("exports", () => {
  const exporting = ({ key }) => (key.startsWith("set") ? { exports: { X: key } } : "");

  test("follow edges, and at a join the lowest cell wins", () => {
    const rig = run(`
      shell set1
      shell set2 needs=none
      shell aside needs=none
      shell join needs=set2,set1`).finishAll(exporting);
    expect([rig.task("aside").exports, rig.task("join").exports]).toEqual([{}, { X: "set2" }]);
  });

  test("leave a group, but never a parallel", () => {
    const rig = run(`
      group steps
        shell set1
      parallel all
        shell set2
      shell after
      shell direct needs=set2`).finishAll(exporting);
    expect(["set2", "after", "direct"].map((key) => rig.task(key).exports.X)).toEqual(["set1", "set1", "set1"]);
  });
});

describe("budgets", () => {
  test("parallel cells share what is left, and spending it halts all but the clean-up", () => {
    const rig = run(`
      {budget: 1}
      ai first
      parallel both
        ai a
        ai b
      shell next
      shell tidy on=always`);
    rig.spend("first", 0.25).finish("first");
    expect(rig.task("a").budgetUsd).toBe(0.75);
    rig.spend("a", 0.5).spend("b", 0.5).finishAll();
    expect(rig.statuses).toMatchObject({ a: "failed", b: "failed", next: "blocked", tidy: "succeeded" });
    expect([rig.state.status, rig.state.costUsd]).toEqual(["over-budget", 1.25]);

    rig.resume(undefined, { budget: 2 });
    expect([rig.ran, rig.task("a").budgetUsd]).toEqual([["a", "b"], 0.75]);
  });

  test("a cell's budget covers its retries", () => {
    const rig = run("ai a budget=1 retry=5").spend("a", 0.75).finish("a", false);
    expect(rig.task("a").budgetUsd).toBe(0.25);
    expect(rig.spend("a", 0.5).finishAll().ran).toHaveLength(2);
    expect([rig.state.status, rig.state.costUsd]).toEqual(["failed", 1.25]);
  });
});
