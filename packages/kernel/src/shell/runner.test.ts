import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openLog } from "../logs/log.ts";
import { createSecrets } from "../secrets/secrets.ts";
import { createShellRunner } from "./runner.ts";

function setUp(secretValues = {}) {
  const project = realpathSync(mkdtempSync(join(tmpdir(), "lanebook-test-")));
  const secrets = createSecrets(project, Object.keys(secretValues), secretValues);
  const runner = createShellRunner({ run: "r1", project, home: project, secrets });
  onTestFinished(async () => {
    await runner.close();
    rmSync(project, { recursive: true, force: true });
  });
  let attempts = 0;

  function start(code, task = {}, context = {}) {
    const stamp = `r1/1.${++attempts}`;
    const seen = { stdout: "", stderr: "", warnings: [], later: [] };
    const decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
    const log = openLog(project, stamp, secrets, (stream, bytes) => (seen[stream] += decoders[stream].write(bytes)));
    const controller = new AbortController();
    const defaults = { kind: "shell", stamp, key: "step", cell: "step", interpreter: "bash", env: {}, values: {} };
    const done = runner
      .run(
        { ...defaults, secrets: Object.keys(secretValues), exports: {}, references: {}, code, ...task },
        {
          signal: controller.signal,
          cwd: project,
          write: log.write,
          emit: ({ message }) => seen.warnings.push(message),
          exitedLater: (status) => seen.later.push(status),
          ...context,
        },
      )
      .then((outcome) => (log.close(), { ...outcome, ...seen }));
    const prints = (pattern) => vi.waitUntil(() => seen.stdout.match(pattern), { timeout: 20_000, interval: 5 });
    return { done, seen, prints, abort: () => controller.abort() };
  }
  return { project, runner, start, run: (...args) => start(...args).done };
}

const run = (...args) => setUp().run(...args);

function isAlive(pid) {
  try {
    return !execFileSync("ps", ["-o", "state=", "-p", String(pid).trim()], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
}

/** Prints the id of a child that has a session of its own and no parent. */
const DAEMON = `node -e 'const c = child_process.spawn("sleep", ["300"], { detached: true, stdio: "ignore" }); c.unref(); console.log(String(c.pid))'`;

describe("a cell's shell", () => {
  test("is its own process, in the cell's folder, and knows its run and cell", async () => {
    const { run, project } = setUp();
    const results = [];
    for (let index = 0; index < 8; index++)
      results.push(await run('cd /; echo "$$ $OLDPWD $LANEBOOK_RUN $LANEBOOK_CELL $#"'));
    expect(new Set(results.map(({ stdout }) => stdout.split(" ")[0])).size).toBe(8);
    for (const { stdout } of results) expect(stdout).toContain(` ${project} r1 step 0\n`);
  });

  test("stops at the first failure, in a pipe too, and names the line", async () => {
    expect(await run("false | true\necho on")).toMatchObject({ status: "failed", exitCode: 1, stdout: "" });
    const { stderr, exitCode } = await run("true\n\nno-such-program\necho on");
    expect(stderr).toMatch(/^\w+: line 3: no-such-program: command not found\n$/);
    expect(exitCode).toBe(127);
    expect((await run("true\nfi")).stderr).toContain("line 2: syntax error");
  });

  test("can open its streams by name, and reads an empty input", async () => {
    const result = await run("echo a >/dev/stderr; echo b >/dev/stdout; cat; cat /dev/stdin");
    expect(result).toMatchObject({ status: "succeeded", stdout: "b\n", stderr: "a\n" });
  });

  test("that kills its own process group takes nothing else with it", async () => {
    const { run } = setUp();
    expect((await run("kill 0")).reason.message).toBe("exited with 143 (SIGTERM)");
    expect((await run("echo next")).stdout).toBe("next\n");
  });

  test("still starts after something has cleared the temporary folder", async () => {
    const { run } = setUp();
    await run('rm -r "$(dirname "$__lanebook_reports")"');
    expect(await run("echo next; export A=1")).toMatchObject({ stdout: "next\n", exports: { A: "1" } });
  });

  test("passes no descriptor of ours to its children", async () => {
    const { stdout } = await run("for fd in 3 4 5 6 7 8 9; do if { true <&$fd; } 2>/dev/null; then echo $fd; fi; done");
    expect(stdout).toBe("");
  });
});

describe("values", () => {
  test("arrive and come back as exports, whatever they hold", async () => {
    const { run } = setUp();
    const unit = fc.constantFrom(..."'\"\\$`!\n\r\t ()x7é☃😀\x01\x7f\x1b");
    const texts = fc.tuple(fc.string({ unit }), fc.constantFrom(1, 1000)).map(([text, times]) => text.repeat(times));
    const property = fc.property(texts, fc.constantFrom("C", "C.UTF-8"), async (text, LC_ALL) => {
      const task = { references: { ref: text }, values: { value: text }, env: { LC_ALL } };
      const result = await run('printf %s "$ref"; printenv value; export COPY="$ref"', task);
      expect(result).toMatchObject({ stdout: `${text}${text}\n`, exports: { COPY: text } });
    });
    await fc.assert(property, { seed: 7, numRuns: 60 });
  });

  test("too large for the environment are shell variables, and programs still start", async () => {
    const big = "it's $(x) é\n".repeat(90_000);
    const many = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`v${index}`, "x".repeat(100_000)]));
    const { run, project } = setUp();
    const task = { values: { a: big, ...many }, exports: { b: big }, references: { c: big } };
    const result = await run('printf %s "$a$b$c" | cat >got; echo ${#v0} ${#v29}', task);
    expect(result).toMatchObject({ status: "succeeded", stdout: "100000 100000\n", exports: undefined });
    expect(readFileSync(join(project, "got"), "utf8") === big.repeat(3)).toBe(true);
  });

  test("of references reach no child", async () => {
    expect((await run("printenv ref || echo none", { references: { ref: "x" } })).stdout).toBe("none\n");
  });

  test("with a NUL byte are refused", async () => {
    const result = await run("echo ran", { references: { ref: "a\0b" } });
    expect(result).toMatchObject({ status: "failed", stdout: "", final: true, reason: { code: "nul-byte" } });
  });

  test("follow one precedence, and names that bash cannot set still reach programs", async () => {
    const task = {
      values: { A: "value", B: "value", C: "value", D: "value" },
      exports: { B: "export", C: "export", D: null, UID: "7" },
      env: { C: "option", "odd-name": "odd" },
    };
    expect((await run('echo "$A $B $C ${D-unset}"; printenv odd-name UID', task)).stdout).toBe(
      "value export option unset\nodd\n7\n",
    );
  });

  test("of one cell do not reach the next", async () => {
    const { run } = setUp();
    await run("export B=1", { env: { A: "1" } });
    expect((await run('echo "${A-}${B-}"')).stdout).toBe("\n");
  });

  test("come on stdin as text or from a file", async () => {
    const { run, project } = setUp({ KEY: "hunter2-hunter2" });
    writeFileSync(join(project, "in"), "file");
    expect((await run("cat /dev/stdin", { stdin: { text: "a\0b" } })).stdout).toBe("a\0b");
    expect((await run("cat", { stdin: { file: join(project, "in") } })).stdout).toBe("file");
    expect((await run("tr h H; wait", { stdin: { text: "hunter2-hunter2" } })).stdout).toBe("Hunter2-Hunter2");
    expect((await run("true", { stdin: { text: "x".repeat(1e6) } })).status).toBe("succeeded");
  });
});

describe("exports", () => {
  test.each([
    ["at the end", "export A=1", 0, ""],
    ["on exit", "export A=1; exit 3", 3, ""],
    ["after a failure", "export A=1; false; export A=2", 1, ""],
    ["after an unset variable", "set -u; export A=1; echo $nothing", expect.any(Number), ""],
    ["beside the script's trap", "trap 'echo bye $?' EXIT; export A=1; exit 4", 4, "bye 4\n"],
    ["beside a trap that exits", "trap 'exit 5' EXIT INT; export A=1", 5, ""],
    ["from the trap", "trap -- 'export A=1' 0", 0, ""],
    ["once the trap is reset", "trap 'echo no' EXIT; trap - EXIT; export A=1", 0, ""],
    ["before exec", "export A=1; true && exec echo hi", 0, "hi\n"],
    ["from a sourced file", "echo 'export A=1' >f; . ./f", 0, ""],
    ["in POSIX mode", "set -o posix -C; IFS=x; export A=1", 0, ""],
    ["but not from a subshell", "export A=1; (trap 'echo sub' EXIT; export B=2); cd /", 0, "sub\n"],
    ["but not arrays or names without a value", "export A=1 B; declare -ax C=(1 2)", 0, ""],
    ["when output is redirected", "exec >out 2>&1 3>x; export A=1", 0, ""],
  ])("are captured %s", async (_, code, exitCode, stdout) => {
    const result = await run(code, { env: { OWN: "x" } });
    expect(result).toMatchObject({ exitCode, stdout });
    expect(result.exports).toEqual({ A: "1" });
  });

  test("include what a sourced file assigns, but not the cell's own variables", async () => {
    const { run, project } = setUp();
    writeFileSync(join(project, "vars"), "A=1\ntrue\ntrue\nB='two words'\n_private=1\nf() { C=3; }\nf\nD=4 true\n");
    expect((await run("own=1; source ./vars; later=2")).exports).toEqual({ A: "1", B: "two words" });
  });

  test("include functions", async () => {
    const { run } = setUp();
    const { exports } = await run("greet() {\n  cat <<END\nhé $1\nEND\n}\nexport -f greet");
    const later = await run("greet you; bash -c 'greet child'", { exports });
    expect(later).toMatchObject({ stdout: "hé you\nhé child\n", exports: undefined });
  });

  test("include unsets, and changes to what was exported already", async () => {
    const { exports } = await run("unset A; B=$B:2", { exports: { A: "1", B: "1", C: "1" } });
    expect(exports).toEqual({ A: null, B: "1:2" });
  });

  test.each([
    "f() { trap 'echo returned; trap - RETURN' RETURN; echo in; }; f; g() { :; }; g; echo end",
    "set +e; trap 'echo err' ERR; false; trap - ERR; false; true",
    "trap 'echo usr' USR1; trap -p USR1; kill -USR1 $$; trap USR1; trap -p USR1",
    'export A=1; set +e; false | true; echo "$? ${PIPESTATUS[*]}"; : last; echo "$_"; [[ a =~ (a) ]]; echo $BASH_REMATCH',
    "set -u; trap : INT; trap -p INT; trap x NOSUCH 2>/dev/null || echo refused",
  ])("are watched without changing what this prints: %s", async (code) => {
    const plain = execFileSync("bash", ["--norc", "-e", "-o", "pipefail", "-c", code], { encoding: "utf8" });
    expect(await run(code)).toMatchObject({ stdout: plain, stderr: "" });
  });

  test.each(["(set -x; : in)", "f() { set -x; : in; }; f", "set -o xtrace; : in"])(
    "are watched unseen by %s",
    async (code) => {
      expect((await run(`export A=1; true; ${code}`)).stderr).toMatch(/^\++ : in\n$/);
    },
  );

  test("leave no trace of ours under set -x", async () => {
    const { stderr } = await run("set -x\nexport A=1\ntrap 'echo bye' EXIT\nexec 3>x\necho hi");
    expect(stderr.replaceAll(/^\++ /gm, "").split("\n")).toEqual([
      "export A=1",
      "A=1",
      "trap 'echo bye' EXIT",
      "exec",
      "echo hi",
      "echo bye",
      "",
    ]);
  });
});

describe("a credential that a cell exports", () => {
  test.each([
    'export API_TOKEN=$(cat t); echo "$API_TOKEN"',
    'set -x; export API_TOKEN=$(echo "$(cat t)"; sleep 0.1); echo "$API_TOKEN"',
    'API_TOKEN=$(cat t); echo "$API_TOKEN"; sleep 0.1; export API_TOKEN',
    'main() { export API_TOKEN=$(cat t); echo "$API_TOKEN"; }; main',
    'echo "API_TOKEN=$(cat t)" >e; set -ax; source e; env | grep API_TOKEN',
    'echo "API_TOKEN=$(cat t)" >e; source e; echo "$API_TOKEN"',
    'true; set -a; true; API_TOKEN=$(cat t); echo "$API_TOKEN"',
    'set -x; eval "export A=1; export API_TOKEN=$(cat t)"; echo "$API_TOKEN"',
  ])("is masked while the cell still runs: %s", async (code) => {
    const { start, project } = setUp();
    writeFileSync(join(project, "t"), "s3cr3t-value");
    const cell = start(`${code}\nsleep 300`);
    await cell.prints(/\*\*\*/);
    cell.abort();
    const { stdout, stderr } = await cell.done;
    expect(stdout + stderr).not.toContain("s3cr3t");
  });
});

describe("other interpreters", () => {
  test("run in the cell's folder, with its modules, values and input", async () => {
    const { run, project } = setUp();
    writeFileSync(join(project, "mine.py"), "name = 'py'");
    writeFileSync(join(project, "mine.mjs"), "export default 'js'");
    const task = (interpreter) => ({ interpreter, values: { who: "you" }, stdin: { text: "in" } });
    const results = await Promise.all([
      run("import mine, os\nprint(mine.name, os.environ['who'], input())", task("python")),
      run("import name from './mine.mjs'\nconsole.log(name, process.env.who)", task("js")),
      run("console.log(require('fs').readFileSync(0, 'utf8')); process.exit(3)", task("js")),
      run('#!/usr/bin/env sh\necho "$who $(cat)"', task("shebang")),
    ]);
    expect(results.map(({ stdout }) => stdout)).toEqual(["py you in\n", "js you\n", "in\n", "you in\n"]);
    expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 3, 0]);
  });
});

describe("processes", () => {
  test("all end on abort: children, daemons and those that ignore TERM", async () => {
    const cell = setUp().start(`sleep 300 & echo $!\n${DAEMON}\ntrap '' TERM; echo $$; echo go; sleep 300`);
    await cell.prints(/go/);
    cell.abort();
    const { status, stdout } = await cell.done;
    expect(status).toBe("stopped");
    expect(stdout.match(/\d+/g).map(isAlive)).toEqual([false, false, false]);
  });

  test("get to clean up on abort, and an earlier cell's daemon stays", async () => {
    const { run, start } = setUp();
    const daemon = (await run(DAEMON)).stdout;
    const cell = start("trap 'sleep 0.05; echo cleaned' EXIT; sh -c 'echo go; exec sleep 300' & wait");
    await cell.prints(/go/);
    cell.abort();
    expect((await cell.done).stdout).toBe("go\ncleaned\n");
    expect(isAlive(daemon)).toBe(true);
  });

  test("keep their last words on abort, though they exit while we are busy", async () => {
    const { start, project } = setUp();
    const cleanUp = "sleep 0.2; echo waiting; until [ -e now ]; do sleep 0.01; done; echo cleaned";
    const cell = start(`trap '${cleanUp}' EXIT; sh -c 'echo $PPID; exec sleep 300' & wait`);
    const [pid] = await cell.prints(/\d+/);
    cell.abort();
    await cell.prints(/waiting/);
    // Timers run next, so the search for its processes comes before any pipe is read.
    await new Promise(setImmediate);
    writeFileSync(join(project, "now"), "");
    do execFileSync("sleep", ["0.06"]);
    while (isAlive(pid));
    expect((await cell.done).stdout).toBe(`${pid}\nwaiting\ncleaned\n`);
  });

  test("that outlive their cell hold up nothing, keep their own log, and are ended and named at the end", async () => {
    const { run, start, runner } = setUp();
    await run("true");
    expect(runner.lingers()).toBe(false);
    const first = start("(until [ -e go ]; do sleep 0.02; done; echo late; exec sleep 301) & echo $!", { key: "a" });
    const pids = [(await first.done).stdout, (await run(DAEMON, { key: "b" })).stdout];
    pids.push((await run("env -i sleep 302 >/dev/null 2>&1 & echo $!", { key: "c" })).stdout);
    expect((await run("touch go; sleep 0.1")).stdout).toBe("");
    await first.prints(/late/);
    expect(runner.lingers()).toBe(true);
    const names = await runner.close();
    expect(names.map(({ key, command }) => `${key}: ${command}`).sort()).toEqual([
      "a: sleep 301",
      "b: sleep 300",
      "c: sleep 302",
    ]);
    expect(pids.map(isAlive)).toEqual([false, false, false]);
  });

  test("that only pass the cell's output on are waited for", async () => {
    expect((await run("exec > >(sleep 0.2; cat); echo through")).stdout).toBe("through\n");
  });

  test("of a background cell are waited for until ready, and its exports count", async () => {
    const { run, runner } = setUp();
    const task = { background: true, ready: 'test -e "$FLAG"' };
    const result = await run("export FLAG=up; sleep 0.1; touch up; sleep 300", task);
    expect(result).toMatchObject({ status: "succeeded", exports: { FLAG: "up" } });
    expect((await run("ls up")).status).toBe("succeeded");
    expect(await runner.close()).toEqual([{ key: "step", command: "sleep 300" }]);
    expect(result.later).toEqual([]);
  });

  test("of a background cell fail it if they die first, and are reported if they die later", async () => {
    const { run } = setUp();
    const early = await run("exit 2", { background: true, ready: "sleep 300" });
    expect(early.reason.message).toBe("exited with 2 before it was ready");
    const { later } = await run("until [ -e go ]; do sleep 0.02; done; exit 3", { background: true });
    await run("touch go");
    await expect.poll(() => later, { timeout: 20_000 }).toEqual([3]);
  });

  test("of a detached cell stay, and can still write", async () => {
    const { run, runner, project } = setUp();
    const code = "echo $$ >pid; until [ -e go ]; do sleep 0.02; done; seq 100000; seq 100000 >&2; echo yes >survived";
    await run(code, { background: true, detach: true, ready: "test -s pid" });
    expect(await runner.close()).toEqual([]);
    writeFileSync(join(project, "go"), "");
    await expect.poll(() => readFileSync(join(project, "survived"), "utf8"), { timeout: 20_000 }).toBe("yes\n");
  });
});

describe("an interactive cell", () => {
  test("has a terminal, takes keys and sizes, and exports", async () => {
    let terminal;
    const code = '[ -t 0 ]; read -p "$ref? " name; stty size; export NAME=$name';
    const cell = setUp().start(
      code,
      { interactive: true, references: { ref: "name" } },
      { attach: (t) => (terminal = t) },
    );
    await cell.prints(/name\? /);
    terminal.resize(100, 30);
    terminal.write("Ada\r");
    const result = await cell.done;
    expect(result).toMatchObject({ status: "succeeded", stdout: "name? Ada\r\n30 100\r\n" });
    expect(result.exports).toEqual({ NAME: "Ada" });
  });

  test("loses none of the output that comes just before its end", async () => {
    const { stdout } = await run("seq 30000", { interactive: true }, { attach() {} });
    expect(stdout.split("\r\n").length).toBe(30_001);
  });

  test("ends on abort", async () => {
    const cell = setUp().start("echo $$; read x", { interactive: true }, { attach() {} });
    const [pid] = await cell.prints(/\d+/);
    cell.abort();
    expect((await cell.done).status).toBe("stopped");
    expect(isAlive(pid)).toBe(false);
  });

  test("runs plainly, with a warning, where there is no terminal", async () => {
    const result = await run("echo hi; read x", { interactive: true });
    expect(result).toMatchObject({
      status: "failed",
      stdout: "hi\n",
      warnings: [expect.stringContaining("no terminal")],
    });
  });
});
