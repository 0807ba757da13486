import { describe, expect, test } from "vitest";
import { Rig, run } from "../testing/rig.ts";

const failing =
  (...keys) =>
  ({ key }) =>
    keys.includes(key) ? false : key;

describe("resume", () => {
  const chain = (edit = "x") => `
    shell a
    shell b | ${edit}
    shell c | echo \${a.output}
    shell other needs=none`;

  test("keeps finished cells with their outputs", () => {
    const rig = run(chain()).finishAll(failing("c")).resume().finishAll();
    expect([rig.ran, Object.values(rig.task("c").references)]).toEqual([["c"], ["a"]]);
    expect(rig.state.status).toBe("succeeded");
  });

  test("reruns an edited cell and all that depends on it, each with its reason", () => {
    const rig = run(chain()).finishAll().resume(chain("y")).finishAll();
    const reasons = rig.ran.map((key) => rig.state.instances.get(key).attempts.at(-1).because);
    expect([rig.ran, reasons]).toEqual([
      ["b", "c"],
      ["it was edited", "it depends on b, which has changed"],
    ]);
  });

  test("an always cell runs again although the resume parks before it gets there", () => {
    const cells = `
      shell start
      approval ok
      shell clean on=always`;
    const reject = { decision: "reject" };
    const rig = run(cells, { canAsk: false }).finishAll().answer("ok", reject).finishAll();
    expect(rig.ran).toEqual(["clean"]);
    expect(rig.resume().finishAll().answer("ok", reject).finishAll().ran).toEqual(["clean"]);
  });

  test("an edited agent file reruns its cell, but not when a parked run only carries on", () => {
    const definitions = { planner: "Be brief." };
    const rig = run("ai plan agent=planner\napproval ok", { definitions, canAsk: false }).finishAll();
    definitions.planner = "Be thorough.";
    expect(rig.answer("ok").ran).toEqual([]);
    expect(rig.resume().ran).toEqual(["plan"]);
  });

  test("a higher default limit reruns no finished cell, and another default model does", () => {
    const cells = (defaults) => `{defaults: {${defaults}}}\nai plan\nai build`;
    const rig = run(cells("timeout: 1m")).finishAll(failing("build"));
    expect(rig.resume(cells("timeout: 1h, retry: 1")).finishAll().ran).toEqual(["build"]);
    expect(rig.resume(cells("model: opus")).finishAll().ran).toEqual(["plan", "build"]);
  });

  test("a changed variable reruns the cells that name it", () => {
    const cells = (region) => `
      {variables: {REGION: ${region}}}
      shell build
      shell deploy | echo $REGION`;
    expect(run(cells("eu")).finishAll().resume(cells("us")).finishAll().ran).toEqual(["deploy"]);
  });

  test("reruns all that a rollback undid, once", () => {
    const rig = run(`
      shell build
      group release
        shell deploy
        shell smoke
      shell rollback on=failure
      shell announce`).finishAll(failing("smoke"));
    expect(rig.resume().finishAll(failing("announce")).ran).toEqual(["deploy", "smoke", "announce"]);
    expect(rig.resume().finishAll().ran).toEqual(["announce"]);
  });

  test("runs always cells again without repeating what came after them", () => {
    const rig = run(`
      shell a
      shell tidy on=always
      shell b
      shell c`).finishAll(failing("c"));
    expect(rig.resume().finishAll().ran).toEqual(["tidy", "c"]);
  });

  test("restores a background cell only for work that needs it, and repeats nothing for it", () => {
    const rig = run(`
      shell server background
      shell migrate
      shell test
      shell docs needs=none`).finishAll(failing("test", "docs"));
    expect(rig.resume().finishAll(failing("docs")).ran).toEqual(["docs", "server", "test"]);
    expect(rig.resume().finishAll().ran).toEqual(["docs"]);
  });

  test("restores a value that was in memory only", () => {
    const login = (token) => ({ exports: { TOKEN: { masked: true } }, memory: { exports: { TOKEN: token } } });
    const rig = run(`
      shell login
      shell build
      shell deploy`).finishAll(({ key }) => (key === "login" ? login("first") : key === "deploy" ? false : ""));
    expect(JSON.stringify(rig.events)).not.toContain("first");
    rig.resume().finish("login", login("second"));
    expect([rig.ran, rig.task("deploy").exports]).toEqual([["login", "deploy"], { TOKEN: "second" }]);
  });

  test("an allowed failure is finished work, unless the run has nothing else to retry", () => {
    const rig = run(`
      shell lint allow-failure
      shell ship`).finishAll(failing("lint", "ship"));
    expect(rig.resume().finishAll().ran).toEqual(["ship"]);
    expect(rig.resume().finishAll().ran).toEqual(["lint", "ship"]);
  });

  test.for(["on=failure", `if="lint.status == 'failed'"`, "| exit ${lint.exit}"])(
    "an allowed failure is retried with a script that fails on it: %s",
    (how) => {
      const rig = run(`shell lint allow-failure\nshell gate ${how}`).finishAll(failing("lint", "gate"));
      expect([rig.resume().finishAll().ran[0], rig.state.status]).toEqual(["lint", "succeeded"]);
    },
  );

  test("a container's allowed failure is retried when a cell that it blocked is all that is left", () => {
    const rig = run(`
      group checks allow-failure
        shell lint
      shell report | echo \${lint.log}`).finishAll(failing("lint"));
    expect([rig.state.status, rig.statuses.report]).toEqual(["failed", "blocked"]);
    expect(rig.resume().finishAll().ran).toEqual(["lint", "report"]);
  });

  describe("a whole answer that broke its cell's budget", () => {
    const overspend = (cells) => {
      const rig = run(cells).spend("a", 2);
      rig.stopped.clear();
      return rig.finish("a", "whole").finishAll();
    };

    test("is kept by a resume and by --stale", () => {
      const cells = "ai a budget=1\nshell b";
      const rig = overspend(cells);
      expect(rig.statuses).toEqual({ a: "failed", b: "blocked" });
      expect(run(cells, { elsewhere: rig.results, selection: { stale: true } }).ran).toEqual(["b"]);
      expect([rig.resume().finishAll().ran, rig.output("a"), rig.state.status]).toEqual([["b"], "whole", "succeeded"]);
    });

    test("is asked for again after a rollback or a new prompt", () => {
      expect(overspend("ai a budget=1\nshell undo on=failure").resume().ran).toEqual(["a"]);
      expect(overspend("ai a budget=1").resume("ai a budget=1 | other").ran).toEqual(["a"]);
    });
  });

  test("more rounds keep every draft and review, and go on with the next revision", () => {
    const cells = (rounds) => `ai draft\nai critic critiques=draft rounds=${rounds}`;
    const revise = ({ key }) => (key.startsWith("critic") ? { verdict: "revise", note: key } : key);
    const rig = run(cells(2)).finishAll(revise);
    expect(rig.resume().finishAll(revise).ran).toEqual(["critic@2"]);
    expect(run(cells(3), { elsewhere: rig.results, selection: { stale: true } }).ran).toEqual(["draft@3"]);
    expect(rig.resume(cells(3)).ran).toEqual(["draft@3"]);
    expect(rig.task("draft@3").prompt).toContain("critic@2");
  });

  test("a revision is made anew for another note", () => {
    const cells = (question) => `ai draft\napproval ok critiques=draft | ${question}`;
    const rig = run(cells("Good?")).finishAll().answer("ok", { decision: "revise", note: "shorter" }).finishAll();
    rig.crash().resume(cells("Right?")).answer("ok", { decision: "revise", note: "longer" });
    expect(rig.task("draft@2").prompt).toContain("longer");
  });

  test("a corrected input keeps a revised draft, and asks only about its last version", () => {
    const cells = "{inputs: [to]}\nai plan\napproval ok critiques=plan\nshell send | echo $to";
    const rig = run(cells, { inputs: { to: "a" } }).finishAll();
    rig.answer("ok", { decision: "revise", note: "more" }).finishAll().answer("ok@2").finishAll(failing("send"));
    rig.resume(cells, { inputs: { to: "b" } });
    expect(rig.answer("ok@2").finishAll().ran).toEqual(["send"]);
  });
});

describe("approvals", () => {
  const gated = (edit = "x") => `
    shell test | ${edit}
    approval ok
    shell deploy needs=none
    shell tidy on=always`;

  test("park the run when nobody can answer, and the answer carries it on", () => {
    const rig = run(gated(), { canAsk: false }).finishAll();
    expect([rig.state.status, rig.ran]).toEqual(["waiting", ["test"]]);
    expect(rig.answer("ok").finishAll().ran).toEqual(["deploy", "tidy"]);
    expect(rig.state.status).toBe("succeeded");
  });

  test("a resume after a rejection asks again", () => {
    const rig = run(gated()).finishAll().answer("ok", { decision: "reject" }).finishAll();
    expect(rig.resume().statuses).toMatchObject({ ok: "waiting", deploy: "pending" });
  });

  test("hold through a resume only while the results above stay the same", () => {
    const rig = run(gated()).finishAll().answer("ok").finishAll(failing("deploy"));
    expect(rig.resume().finishAll(failing("deploy")).ran).toEqual(["deploy", "tidy"]);
    expect(rig.resume(gated("y")).finishAll().statuses.ok).toBe("waiting");
  });

  test("an answer retries no failure in another branch", () => {
    const cells = `
      shell broken
      approval ok needs=none
      shell deploy`;
    const rig = run(cells, { canAsk: false }).finishAll(failing("broken"));
    expect(rig.answer("ok").finishAll().ran).toEqual(["deploy"]);
    expect(rig.state.status).toBe("failed");
  });

  test("a partial run asks first, and in the notebook the answer holds for later single cells", () => {
    const elsewhere = run(gated()).finishAll().answer("ok").finishAll().results;
    const only = (origin, results) => run(gated(), { selection: { only: ["deploy"] }, origin, elsewhere: results });
    const first = only("notebook", elsewhere);
    expect([first.statuses.ok, first.ran]).toEqual(["waiting", []]);
    const { results } = first.answer("ok").finishAll();
    expect(only("notebook", results).ran).toEqual(["deploy"]);
    expect(only("cli", results).ran).toEqual([]);
  });

  test("--stale asks only if something would run after it", () => {
    const elsewhere = run(gated()).finishAll().answer("ok").finishAll().results;
    expect(run(gated(), { selection: { stale: true }, elsewhere }).state.status).toBe("succeeded");
    elsewhere.delete("deploy");
    expect(run(gated(), { selection: { stale: true }, elsewhere }).statuses.ok).toBe("waiting");
  });
});

describe("partial runs", () => {
  const cells = (edit = "x") => `
    shell a | export DIR=${edit}
    shell b | echo \${a.output}
    shell undo on=failure
    shell c | ls $DIR
    shell side needs=a`;
  const whole = () =>
    run(cells()).finishAll(({ key }) => (key === "a" ? { output: { text: "A" }, exports: { DIR: "x" } } : key));

  test("--only takes values and exports from the latest results", () => {
    const rig = run(cells(), { selection: { only: ["b"] }, elsewhere: whole().results }).finishAll(failing("b"));
    expect([rig.ran, Object.values(rig.task("b").references), rig.task("b").exports]).toEqual([
      ["b"],
      ["A"],
      { DIR: "x" },
    ]);
  });

  test("--from and --to follow the edges, with the handlers on them", () => {
    const ran = (selection) => run(cells(), { selection, elsewhere: whole().results }).finishAll(failing("b")).ran;
    expect([ran({ from: "b" }), ran({ to: "b" })]).toEqual([
      ["b", "undo"],
      ["a", "b", "undo"],
    ]);
  });

  test.each(["b", "c"])("%s cannot run alone before the cell that it reads has", (id) => {
    const { problems } = new Rig(cells(), { selection: { only: [id] } }).plan();
    expect(problems).toMatchObject([{ key: id, fix: expect.stringContaining(`--to ${id}`) }]);
  });

  test("a stale value is named", () => {
    const { warnings } = new Rig(cells("y"), { selection: { only: ["b"] }, elsewhere: whole().results }).plan();
    expect(warnings).toEqual(["b uses the result of a, which is stale: it was edited"]);
  });

  test("--stale runs what is stale and nothing else", () => {
    const stale = (text, elsewhere) => run(text, { selection: { stale: true }, elsewhere }).finishAll().ran;
    expect(stale(cells(), whole().results)).toEqual([]);
    expect(stale(cells("y"), whole().results)).toEqual(["a", "b", "side", "c"]);
    const afterB = run(cells(), { selection: { only: ["b"] }, elsewhere: whole().results }).finishAll().results;
    expect(stale(cells(), afterB)).toEqual(["c"]);
  });

  describe("--stale after a failure", () => {
    const release = (edit = "x") => `
      shell build
      group release
        shell deploy
        shell smoke | ${edit}
      shell rollback on=failure`;
    const stale = (text, { results }) => run(text, { selection: { stale: true }, elsewhere: results });

    test("repeats what was rolled back, once", () => {
      const again = stale(release(), run(release()).finishAll(failing("smoke"))).finishAll();
      expect(again.ran).toEqual(["deploy", "smoke"]);
      expect(stale(release(), again).ran).toEqual([]);
    });

    test("and so does its resume, although an earlier run did that work", () => {
      const failed = stale(release("y"), run(release()).finishAll()).finishAll(failing("smoke"));
      expect(failed.ran).toEqual(["smoke", "rollback"]);
      expect(failed.resume().finishAll().ran).toEqual(["deploy", "smoke"]);
    });

    test("starts a loop that ran out of rounds again", () => {
      const poll = `loop poll until="check.exit == 0" max=1\n  shell check allow-failure`;
      expect(
        stale(
          poll,
          run(poll).finishAll(() => false),
        ).finishAll().state.status,
      ).toBe("succeeded");
    });
  });

  test("a plan tells what would run, and what only might", () => {
    const { cells: planned } = new Rig(cells()).plan();
    expect(Object.fromEntries(planned.map(({ key, action }) => [key, action]))).toEqual({
      a: "run",
      b: "run",
      undo: "maybe",
      c: "run",
      side: "run",
    });
  });
});
