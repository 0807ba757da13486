import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  bash,
  cell,
  createProject,
  isAlive,
  pipeline,
  shell,
  startStandIn,
  subagent,
  until,
  writeFile,
} from "@lanebook/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hasTemporal } from "../../src/temporal.mjs";
import { Fleet, startRelay } from "./fleet.ts";

const DEPLOY_KEY = "only-the-workers-have-this";
const SCRIPT = {
  Delegate: [{ tools: [subagent("writer", "WRITE")] }, "Delegated."],
  WRITE: [{ tools: [writeFile("made.txt", "by a subagent")] }, "Written."],
  Remember: "Noted.",
  Recall: "Recalled.",
  Linger: [{ tools: [bash('bash "$GATE"')] }, "Done."],
};
let fleet: Fleet;
let api: Awaited<ReturnType<typeof startStandIn>>;

beforeAll(async () => {
  api = await startStandIn(SCRIPT);
  if (hasTemporal) await (fleet = new Fleet()).start({ ...api.env, DEPLOY_KEY });
}, 240_000);
afterAll(() => Promise.all([fleet?.stop(), api.close()]));

const remoteProject = (files = {}) => fleet.join(createProject(files, { git: true }));
const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? join(entry.parentPath, entry.name) : [],
  );

describe.for(["local", "remote"])("the %s runner", (where) => {
  if (where === "remote" && !hasTemporal) return test.skip("needs Temporal");
  const create = (files = {}) => {
    const project = createProject(files, { git: true, env: where === "local" ? api.env : {} });
    project.env.TMPDIR = project.root;
    return where === "remote" ? fleet.join(project) : project;
  };
  const all = (...cells: string[]) => cell("group", where === "remote" ? "all runs-on=pool" : "all", ...cells);

  test("passes on outputs, exports, values and options, and reports a failure", async () => {
    const project = create({ "sub/file.txt": "committed" });
    const { cells, status } = await project.run(
      pipeline(
        { inputs: { who: { default: 'a "b" $(c)' } } },
        all(
          shell("a cwd=sub env.MODE=fast", 'export V=1; echo "$who $MODE $(cat file.txt)"; echo aside >&2'),
          shell("b", 'echo "$V ${a.output}"'),
          shell("python stdin=b.output", "import sys; print(sys.stdin.read().upper(), end='')", "python"),
          shell("nowhere cwd=nowhere allow-failure", "true"),
          shell("bad retry=1", "exit 7"),
        ),
      ),
    );
    expect(cells.b.output).toBe('1 a "b" $(c) fast committed');
    expect(cells.python.output).toBe('1 A "B" $(C) FAST COMMITTED');
    expect(JSON.stringify(cells.nowhere)).toContain("does not exist");
    expect([status, cells.bad.exitCode, cells.bad.attempts]).toEqual([1, 7, 2]);
    expect((await project.lanebook("logs", "last", "a")).stdout).toContain("aside");
  });

  test("carries large values, binary files and stdin whole", async () => {
    const { cells } = await create().run(
      all(
        shell("text", "head -c 3000000 /dev/urandom | base64 | tr -d '\\n'"),
        shell("binary", "head -c 9000000 /dev/urandom | tee .git/sent"),
        shell(
          "use stdin=binary.output",
          'cmp - .git/sent; cmp "${binary.file}" .git/sent; printf %s "${text.output}" | wc -c',
        ),
      ),
    );
    expect(cells.use.output?.trim()).toBe("4000000");
  });

  test("leaves its changes and commits in the project, and keeps ignored files for the next cell", async () => {
    const project = create({ ".gitignore": "built\n", "old.txt": "old", "kept.txt": "kept" });
    const { statuses } = await project.run(
      all(
        cell("git", "branch action=branch name=work"),
        shell("edit", "rm old.txt; echo new > new.txt; echo b > built"),
        cell("git", "commit action=commit paths=new.txt,old.txt", "Renew"),
        shell(
          "after",
          "cat built >> kept.txt; echo s > staged.txt; git add staged.txt; git branch --show-current > loose.txt",
        ),
      ),
    );
    expect(statuses.all).toBe("succeeded");
    expect(project.git("log", "-1", "--format=%s %an", "--name-status")).toBe("Renew Test\n\nA\tnew.txt\nD\told.txt");
    expect(project.git("status", "--short")).toBe(" M kept.txt\nA  staged.txt\n?? loose.txt\n?? pipeline.md");
    expect([project.read("kept.txt"), project.read("loose.txt")]).toEqual(["keptb\n", "work\n"]);
  });

  test("streams its log, and ends its process within 5 seconds of a cancel", async () => {
    const project = create();
    const gate = project.gate("work");
    project.write("p.md", all(shell("work", `echo under way\n${gate.script}`)));
    const run = project.start(["run", "p.md"]);
    await Promise.all([run.waitFor("under way"), gate.reached()]);
    const asked = Date.now();
    void run.kill("SIGINT");
    await until(() => !isAlive(gate.pids[0]));
    expect(Date.now() - asked).toBeLessThan(5000);
    expect((await run.done).status).toBe(130);
  });

  test("times out", async () => {
    const { cells } = await create().run(all(shell("slow timeout=1s", "sleep 600")));
    expect(JSON.stringify(cells.slow)).toContain("timed out");
  });

  test("runs an AI cell, with its cost, its subagent and its prompt", async () => {
    const project = create({ "p.md": all(cell("ai", "work", "Delegate.")) });
    const run = project.terminal(["run", "p.md"]);
    await run.waitFor(/A subagent wants to use Write[^]*›/);
    run.type("y\r");
    expect((await run.done).status).toBe(0);
    expect(project.read("made.txt")).toBe("by a subagent");
    const { cells } = await project.report("show", "last");
    expect(cells.work.output).toBe("Delegated.");
    expect(cells.work.costUsd).toBeGreaterThan(0);
    const graph = (await project.lanebook("graph", "--run", "last", "--format", "json")).stdout;
    expect(graph).toContain("writer");
    expect(/"worker": ?"(one|two)"/.test(graph)).toBe(where === "remote");
  });
});

describe.skipIf(!hasTemporal)("with two workers", () => {
  test("a fan-out of 100 worktrees spreads over both and merges", { timeout: 400_000 }, async () => {
    const project = remoteProject();
    const items = cell(
      "each",
      "items over=list.lines worktree merge runs-on=pool",
      shell("write", 'echo $WORKER > "$item.txt"'),
    );
    const { status } = await project.run(pipeline(shell("list", "seq 100"), items));
    expect(status).toBe(0);
    const writers = Array.from({ length: 100 }, (_, index) => project.git("show", `HEAD:${index + 1}.txt`));
    expect(new Set(writers)).toEqual(new Set(["one", "two"]));
    expect(project.git("branch", "--format=%(refname:short)")).toBe("main");
  });

  test("the cells of an item see its files and its setup wherever each runs", async () => {
    const project = remoteProject({ ".gitignore": "deps\n" });
    const step = (head: string) => shell(head, 'echo "${WORKER:-home} $(cat deps)" >> trail');
    const steps = [step("a runs-on=one"), step("b"), step("c runs-on=two"), step("d runs-on=one")];
    const head = 'items over=list.lines worktree merge setup="echo ready > deps"';
    await project.run(pipeline(shell("list", "echo x"), cell("each", head, ...steps)));
    expect(project.git("show", "HEAD:trail")).toBe("one ready\nhome ready\ntwo ready\none ready");
  });

  test("changes made at once are merged, and one that clashes is kept aside", async () => {
    const project = remoteProject({ "shared.txt": "start\n" });
    const gate = project.gate("edit");
    const edit = (id: string, code: string) => shell(id, `${gate.script}\n${code}`);
    project.write(
      "p.md",
      cell(
        "parallel",
        "all runs-on=pool",
        edit("a", "echo a > a.txt"),
        edit("b", "echo b > b.txt"),
        edit("c", "echo c > shared.txt"),
      ),
    );
    const run = project.report("run", "p.md");
    await gate.reached(3);
    project.write("shared.txt", "mine\n");
    gate.release();
    const { statuses, cells } = await run;
    expect(statuses).toMatchObject({ a: "succeeded", b: "succeeded", c: "failed" });
    expect(["a", "b", "shared"].map((name) => project.read(`${name}.txt`))).toEqual(["a\n", "b\n", "mine\n"]);
    expect(project.git("show", `${/refs\/lanebook\/[\w/.]+/.exec(JSON.stringify(cells.c))![0]}:shared.txt`)).toBe("c");
  });

  test("a push from a worker reaches the remote, and a cache hit needs no worker", async () => {
    const project = remoteProject();
    const cells = [
      shell("make cache watch=none", "echo made > made.txt"),
      cell("git", "commit action=commit paths=made.txt", "Make"),
      cell("git", "push action=push"),
    ];
    expect((await project.run(cell("group", "all runs-on=pool", ...cells))).status).toBe(0);
    expect(project.git("ls-remote", "origin", "main")).toContain(project.git("rev-parse", "HEAD"));
    expect((await project.report("run", "pipeline.md", "--only", "make")).status).toBe(0);
    expect(fleet.log().match(/ make started/g)).toHaveLength(1);
  });

  test("an AI cell continues the conversation of the one before it", async () => {
    const talk = [cell("ai", "first", "Remember."), cell("ai", "second continue=first", "Recall.")];
    const { statuses } = await remoteProject().run(cell("group", "all runs-on=pool", ...talk));
    expect(statuses.second).toBe("succeeded");
    expect(JSON.stringify(api.requests.at(-1))).toContain("Remember.");
  });

  test("a run waits out a lost connection to Temporal, and misses nothing", async () => {
    const project = remoteProject();
    const gate = project.gate("work");
    const relay = await startRelay(fleet.temporal.address);
    project.write("p.md", shell("work runs-on=pool", `echo before\n${gate.script}\necho after`));
    const run = project.start(["run", "p.md"], { env: { TEMPORAL_ADDRESS: relay.address } });
    await gate.reached();
    relay.cut();
    await run.waitFor("does not answer");
    gate.release();
    relay.mend();
    expect((await run.done).status).toBe(0);
    expect((await project.report("show", "last")).cells.work.output).toBe("before\nafter");
  });

  test("a 50 MB log arrives whole", { timeout: 120_000 }, async () => {
    const project = remoteProject();
    const code = "head -c 39000000 /dev/urandom | base64 > .git/log; cat .git/log >&2; git hash-object .git/log";
    const { cells } = await project.run(shell("loud runs-on=pool", code));
    const logs = filesUnder(join(project.store, "runs")).filter((file) => file.endsWith(".log"));
    const log = Buffer.from(readFileSync(logs[0], "latin1").replace(`${cells.loud.output}\n`, ""), "latin1");
    expect(log.length).toBeGreaterThan(50_000_000);
    expect(createHash("sha1").update(`blob ${log.length}\0`).update(log).digest("hex")).toBe(cells.loud.output);
  });

  test("secrets reach the cells that need them, and neither Temporal's history nor the store", async () => {
    const project = remoteProject();
    const { cells, report } = await project.run(
      pipeline(
        { secrets: ["DEPLOY_KEY"] },
        shell("login", "export API_TOKEN=$(echo made-at-home | tr a-z A-Z)"),
        shell("deploy runs-on=one", 'echo "$DEPLOY_KEY $API_TOKEN"; export DB_PASSWORD=$(echo made-afar | tr a-z A-Z)'),
        shell("check runs-on=two", 'echo "$DB_PASSWORD"; printf %s "${deploy.output}" | wc -c'),
        shell("back", 'echo "$DB_PASSWORD ${deploy.output}"; echo "${#DB_PASSWORD}"'),
      ),
    );
    expect([cells.deploy.output, cells.back.output]).toEqual(["*** ***", "*** *** ***\n9"]);
    expect(cells.check.output).toMatch(new RegExp(`^\\*{3}\\s+${DEPLOY_KEY.length + 13}$`));
    const histories = await until(async () => {
      const found = await fleet.histories(report.run);
      return found.size >= 6 && [...found.values()];
    });
    const stored = filesUnder(project.store).map((file) => readFileSync(file));
    const everything = Buffer.concat([...histories, ...stored]);
    expect(Buffer.concat(histories).includes("PUBLIC KEY")).toBe(true);
    for (const secret of [DEPLOY_KEY, "MADE-AT-HOME", "MADE-AFAR", "PRIVATE KEY"])
      expect(everything.includes(secret), secret).toBe(false);
  });

  test("a secret that the worker lacks fails the cell, though this machine has it", async () => {
    const project = remoteProject();
    project.env.HOME_KEY = "stays-at-home";
    const { cells } = await project.run(pipeline({ secrets: ["HOME_KEY"] }, shell("a runs-on=one", "echo $HOME_KEY")));
    expect(JSON.stringify(cells.a)).toContain("the secret HOME_KEY has no value on the worker one");
  });

  test("a cell says which worker it is waiting for, and can be cancelled meanwhile", async () => {
    const run = remoteProject({ "p.md": shell("a runs-on=gpu", "true") }).start(["run", "p.md"]);
    await run.waitFor("lanebook worker --label gpu");
    expect((await run.kill("SIGINT")).status).toBe(130);
  });

  test("after kill -9 of the kernel, a resume reattaches, with the log whole and the cost counted once", async () => {
    const project = remoteProject();
    const [going, finished, thinking] = ["going", "finished", "thinking"].map((name) => project.gate(name));
    const around = (script: string) => `echo before\n${script}\necho after`;
    const script = project.write("../think.sh", thinking.script);
    const agent = cell("ai", `agent allow=Bash env.GATE=${script}`, "Linger.");
    project.write(
      "p.md",
      cell(
        "parallel",
        "all runs-on=pool",
        shell("going", around(going.script)),
        shell("finished", around(finished.script)),
        agent,
      ),
    );
    const requests = api.requests.length;
    const run = project.start(["run", "p.md"]);
    await Promise.all([going.reached(), finished.reached(), thinking.reached()]);
    await until(async () => (await project.report("show", "last")).report.costUsd > 0);
    const half = (await project.report("show", "last")).report.costUsd;
    await run.kill("SIGKILL");
    finished.release();

    const resumed = project.start(["resume", "last"]);
    await until(
      () => resumed.text().match(/reattached/g)?.length === 3,
      () => resumed.text(),
    );
    going.release();
    thinking.release();
    expect((await resumed.done).status).toBe(0);
    const { cells, report } = await project.report("show", "last");
    expect([going.launches, finished.launches, api.requests.length - requests]).toEqual([1, 1, 2]);
    expect([cells.going.output, cells.finished.output, cells.agent.attempts]).toEqual([
      "before\nafter",
      "before\nafter",
      1,
    ]);
    expect(report.costUsd).toBeCloseTo(2 * half, 8);
    expect(report.costIncomplete).toBeFalsy();
    expect((await project.lanebook("cost", "--json")).json).toMatchObject({
      costUsd: expect.closeTo(2 * half, 8),
      incomplete: false,
    });
  });

  test.for([
    ["resume", "runs-on=pool", 3],
    ["resume", "", 3],
    ["cancel", "runs-on=pool", 2],
  ])(
    "after kill -9 of the kernel and an edit, %s %s counts what was spent meanwhile",
    async ([command, place, paid]) => {
      const project = fleet.join(createProject({}, { git: true, env: api.env }));
      project.env.TMPDIR = project.root;
      const gate = project.gate("think");
      const script = project.write("../think.sh", gate.script);
      project.write(join(project.store, "settings.json"), '{"defaultModel": "sonnet"}');
      project.write("p.md", cell("ai", `agent runs-on=pool allow=Bash env.GATE=${script}`, "Linger."));
      const run = project.start(["run", "p.md"]);
      await gate.reached();
      await run.kill("SIGKILL");
      const finished = () => fleet.log().match(/agent succeeded/g)?.length ?? 0;
      const before = finished();
      gate.release();
      await until(
        () => finished() > before,
        () => fleet.log(),
      );

      project.write("p.md", cell("ai", `agent ${place}`, "Remember."));
      const costUsd = expect.closeTo(paid * 0.004, 8);
      expect((await project.report(command, "last")).report).toMatchObject({ costUsd });
      expect((await project.lanebook("cost", "--json")).json).toMatchObject({
        costUsd,
        models: expect.arrayContaining([expect.objectContaining({ model: "claude-sonnet-5-6", costUsd })]),
      });
    },
  );

  test("after kill -9 of the kernel, a cancel or an edit stops the cell before anything else runs", async () => {
    for (const command of ["cancel", "resume"]) {
      const project = remoteProject();
      const gate = project.gate("work");
      const look = `ps -o stat= -p "$(cat ${project.root}/pid)" | grep -v Z || echo gone`;
      project.write(
        "p.md",
        pipeline(
          shell("work runs-on=pool", `echo $$ > ${project.root}/pid\n${gate.script}`),
          shell("tidy on=always", look),
        ),
      );
      const run = project.start(["run", "p.md"]);
      await gate.reached();
      await run.kill("SIGKILL");
      expect(isAlive(gate.pids[0])).toBe(true);
      project.write("p.md", shell("work runs-on=pool", look));
      const { cells } = await project.report(command, "last");
      expect(cells[command === "cancel" ? "tidy" : "work"].output).toBe("gone");
    }
  });

  test("a worker waits for its cells at the first signal, and interrupts them at the second", async () => {
    const project = remoteProject();
    const gate = project.gate("work");
    const run = project.run(shell("work runs-on=two", `echo half > half.txt\n${gate.script}`));
    const worker = fleet.workers.two;
    await gate.reached();
    void worker.kill("SIGTERM");
    await worker.waitFor("Finishing the cells in hand");
    expect(isAlive(gate.pids[0])).toBe(true);
    // A signal that follows too closely counts as an echo of the first.
    await until(() => !isAlive(gate.pids[0]) || void worker.kill("SIGTERM"));
    expect(JSON.stringify((await run).cells.work)).toContain("its worker two was shut down");
    expect(project.read("half.txt")).toBe("half\n");
    await worker.done;
  });

  test(
    "kill -9 of a worker interrupts its cells, which move to the other only with retry",
    { timeout: 120_000 },
    async () => {
      const project = remoteProject();
      const gate = project.gate("work");
      const work = (head: string) => shell(head, `[ $WORKER = two ] || { ${gate.script}; }; echo $WORKER`);
      const script = project.write("../think.sh", `[ $WORKER = two ] || { ${gate.script}; }`);
      const agent = cell("ai", `agent retry=1 allow=Bash env.GATE=${script}`, "Linger.");
      await fleet.workers.two.kill("SIGTERM");
      project.write("p.md", cell("parallel", "all runs-on=pool", work("once"), work("again retry=1"), agent));
      const run = project.report("run", "p.md");
      await gate.reached(3);
      await fleet.workers.one.kill("SIGKILL");
      await fleet.startWorker("two");
      const { cells, status } = await run;
      expect([status, cells.once.status, cells.once.attempts]).toEqual([1, "interrupted", 1]);
      expect([cells.again.output, cells.again.attempts]).toEqual(["two", 2]);
      expect(cells.agent).toMatchObject({ status: "succeeded", costIncomplete: true });
      expect(gate.pids.filter(isAlive)).toEqual([]);
    },
  );
});
