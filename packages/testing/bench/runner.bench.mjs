// Whole-process times of Lanebook and four task runners on the same graphs. Each step is a bash of its own, and
// its output is streamed. Only Lanebook also keeps history and logs.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BIN, cleanEnvironment, interleave, printTable, targetRows, timeCommand } from "./measure.mjs";
import { condaPeer, npmPeer, onPath } from "./peers.mjs";

const AT_ONCE = 8;
const FLOOD_BYTES = 200_000_000;
const CRITICAL_PATH_MS = 1200;

const steps = (count, needs) =>
  Array.from({ length: count }, (_, n) => ({ id: `s${n}`, code: `echo ${n}`, needs: needs(n) }));
const chain = (count) => steps(count, (n) => (n > 0 ? [`s${n - 1}`] : []));

// A runner that works in waves makes the short steps wait for the long one.
const diamond = [
  { id: "start", code: "echo start", needs: [] },
  { id: "long", code: "sleep 1.2", needs: ["start"] },
  ...[1, 2, 3].map((n) => ({ id: `short${n}`, code: "sleep 0.3", needs: [n > 1 ? `short${n - 1}` : "start"] })),
  { id: "end", code: "echo end", needs: ["long", "short3"] },
];

const WORK = {
  one: { title: "One step", steps: chain(1), rounds: 15 },
  chain: { title: "Chain of 200", steps: chain(200), rounds: 7 },
  wide: { title: `200 at once, ${AT_ONCE} at a time`, steps: steps(200, () => []), rounds: 7, without: ["zx"] },
  // Wireit overflows its stack on this one.
  long: { title: "Chain of 2,000", steps: chain(2000), rounds: 3, without: ["wireit"] },
  diamond: { title: "Uneven diamond", steps: diamond, rounds: 3, without: ["zx"] },
  flood: { title: "200 MB of output", steps: [{ id: "flood", code: "cat flood.txt", needs: [] }], rounds: 5 },
};

const ends = (graph) => graph.filter(({ id }) => !graph.some(({ needs }) => needs.includes(id))).map(({ id }) => id);

/** Each tool's file for a graph, and the command that runs it. */
function tools() {
  const node = (script, ...args) => script && [process.execPath, script, ...args];
  const native = (program, ...args) => program && [program, ...args];
  return {
    make: {
      command: native(onPath("make"), "--silent", `--jobs=${AT_ONCE}`),
      file: "Makefile",
      text: (graph) =>
        [
          `SHELL = bash\nall: ${ends(graph).join(" ")}`,
          // The semicolon stops make from running the command without a shell.
          ...graph.map(({ id, code, needs }) => `${id}: ${needs.join(" ")}\n\t${code};`),
        ].join("\n"),
    },
    "go-task": {
      command: native(condaPeer("task", "go-task"), "--silent", `--concurrency=${AT_ONCE}`),
      file: "Taskfile.yml",
      text(graph) {
        const tasks = graph.map(({ id, code, needs }) => [id, { deps: needs, cmds: [`bash -c '${code}'`] }]);
        return JSON.stringify({
          version: "3",
          run: "once",
          tasks: { default: { deps: ends(graph) }, ...Object.fromEntries(tasks) },
        });
      },
    },
    zx: {
      command: node(npmPeer("zx", "8", "build/cli.js"), "script.mjs"),
      file: "script.mjs",
      text: (graph) => graph.map(({ code }) => `await $\`${code}\`.pipe(process.stdout);`).join("\n"),
    },
    wireit: {
      command: node(npmPeer("wireit", "0.15", "bin/wireit.js")),
      // What `npm run all` would set, without the time that npm takes to start.
      env: (cwd) => ({
        npm_lifecycle_event: "all",
        npm_command: "run-script",
        npm_config_user_agent: "npm/10",
        npm_package_json: join(cwd, "package.json"),
        WIREIT_PARALLEL: String(AT_ONCE),
        WIREIT_LOGGER: "simple",
      }),
      file: "package.json",
      text(graph) {
        const scripts = graph.map(({ id, code, needs }) => [id, { command: `bash -c '${code}'`, dependencies: needs }]);
        return JSON.stringify({
          scripts: { all: "wireit" },
          wireit: { all: { dependencies: ends(graph) }, ...Object.fromEntries(scripts) },
        });
      },
    },
    Lanebook: {
      command: node(BIN, "run", "pipeline.md"),
      file: "pipeline.md",
      text: (graph) =>
        graph
          .map(
            ({ id, code, needs }) =>
              `Step ${id}.\n\n:::shell{#${id} needs=${needs.join(",") || "none"}}\n\n\`\`\`bash\n${code}\n\`\`\`\n\n:::\n`,
          )
          .join("\n"),
    },
  };
}

const FIRST = "Lanebook, first run";
const PEAK_PROBE = `process.on("exit", () => require("node:fs").writeSync(2, "peak " + process.resourceUsage().maxRSS));`;

async function measure(work, cwd, available, rounds) {
  const flood = work === WORK.flood;
  if (flood) writeFileSync(join(cwd, "flood.txt"), Buffer.alloc(FLOOD_BYTES, `${"x".repeat(99)}\n`));
  const run = async (name, more) => {
    const { command, env } = available[name];
    const result = await timeCommand(command, { cwd, env: cleanEnvironment(cwd, { ...env?.(cwd), ...more }) });
    if (result.bytes < (flood ? FLOOD_BYTES : work.steps.length)) throw new Error(`${name} lost output`);
    if (flood) rmSync(join(cwd, "store/runs"), { recursive: true, force: true });
    return result;
  };
  const contenders = {};
  for (const [name, { command, file, text }] of Object.entries(available)) {
    if (!command || work.without?.includes(name)) continue;
    writeFileSync(join(cwd, file), text(work.steps));
    contenders[name] = async () => (await run(name)).ms;
  }
  // With no history at all, so that the store has to be created too.
  contenders[FIRST] = async () => {
    const { ms } = await run("Lanebook", { LANEBOOK_HOME: join(cwd, "new-store") });
    rmSync(join(cwd, "new-store"), { recursive: true });
    return ms;
  };
  const ms = await interleave(contenders, rounds ?? work.rounds);

  const peakMb = {};
  writeFileSync(join(cwd, "peak.cjs"), PEAK_PROBE);
  for (const name of flood ? ["zx", "wireit", "Lanebook"].filter((tool) => tool in contenders) : []) {
    const { stderr } = await run(name, { NODE_OPTIONS: "--require ./peak.cjs" });
    peakMb[name] = Number(/peak (\d+)$/.exec(stderr)?.[1]) / 1024;
  }
  return { ms, peakMb };
}

export default async function ({ folder, rounds, chosen }) {
  const available = tools();
  const columns = [...Object.keys(available), FIRST];
  const results = {};
  const rows = [["Median ms", ...columns]];
  for (const [name, work] of Object.entries(WORK).filter(([, { title }]) => chosen(title))) {
    const cwd = join(folder, name);
    mkdirSync(cwd);
    console.error(`Measuring: ${work.title}`);
    const { ms, peakMb } = (results[name] = await measure(work, cwd, available, rounds));
    const figures = (of) => columns.map((tool) => of[tool]?.toFixed(0));
    rows.push([work.title, ...figures(ms)]);
    if (peakMb.Lanebook) rows.push([`${work.title}, peak MB`, ...figures(peakMb)]);
    rmSync(cwd, { recursive: true });
  }
  printTable(rows);

  const ours = (name) => results[name]?.ms.Lanebook;
  const against = (name, peer, most) =>
    targetRows(`${WORK[name].title} ÷ ${peer}`, ours(name) / results[name]?.ms[peer], most);
  printTable([
    ["Later runs", "Measured", "Target", ""],
    ...against("one", "zx", 0.5),
    ...against("chain", "zx", 0.5),
    ...against("chain", "go-task", 1),
    ...against("wide", "wireit", 0.4),
    ...against("wide", "go-task", 1),
    ...against("long", "zx", 0.5),
    ...targetRows("Chain of 2,000 ÷ chain of 200", ours("long") / ours("chain"), 11),
    ...targetRows("Uneven diamond ÷ its critical path", ours("diamond") / CRITICAL_PATH_MS, 1.1),
    ...against("flood", "zx", 0.75),
    ...targetRows("200 MB of output, peak MB", results.flood?.peakMb.Lanebook, 120),
  ]);
}
