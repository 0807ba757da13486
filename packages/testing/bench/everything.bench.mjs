// Each command and API route, on a usual project and on one with ten and a hundred times the cells, items and files.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { BIN, cleanEnvironment, interleave, printTable, shellCell, timeCommand } from "./measure.mjs";

const SCALES = [1, 10, 100];
const FILE = ".claude/pipelines/main.md";

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** At scale 1: 20 cells with prose, references and handlers, 10 items, and a log of 1,000 lines. */
function pipelineOf(scale) {
  const stages = times(5 * scale, (n) => [
    `## Stage ${n}\n\nSome *prose* with a [link](https://example.com) and \`code\`.\n`,
    shellCell(`[Fetch ${n}]{#fetch${n} retry=1}`, `echo '{"n": ${n}}'`),
    `::::parallel\n\n${shellCell(`{#left${n}}`, `echo "\${fetch${n}.output.n} $who"`)}\n${shellCell(`{#right${n}}`, "date")}\n::::\n`,
    shellCell(`{#undo${n} on=failure}`, "echo undo"),
  ]);
  return [
    "---\ninputs:\n  who: { default: world }\n---\n",
    ...stages.flat(),
    shellCell("{#list}", `seq ${10 * scale}`),
    `::::each{#items over=list.lines}\n\n${shellCell("{#item}", 'echo "$item"')}\n::::\n`,
    shellCell("{#last}", `seq ${1000 * scale}`),
  ].join("\n");
}

function makeProject(cwd, scale) {
  for (const folder of [".claude/pipelines", ".claude/agents", "src"])
    mkdirSync(join(cwd, folder), { recursive: true });
  const source = pipelineOf(scale);
  writeFileSync(join(cwd, FILE), source);
  for (let n = 0; n < 5 * scale; n++) {
    writeFileSync(join(cwd, `.claude/pipelines/other${n}.md`), pipelineOf(1));
    writeFileSync(
      join(cwd, `.claude/agents/agent${n}.md`),
      `---\nname: agent${n}\ndescription: One of many\n---\nHelp.\n`,
    );
  }
  for (let n = 0; n < 100 * scale; n++) writeFileSync(join(cwd, `src/file${n}.${n % 10 ? "ts" : "md"}`), "Text.\n");
  writeFileSync(
    join(cwd, "runbook.md"),
    times(20 * scale, (n) => `Step ${n}:\n\n\`\`\`sh\necho ${n}\n\`\`\`\n`).join("\n"),
  );
  const place = { cwd, env: cleanEnvironment(`${cwd}-home`) };
  execFileSync("git", ["init", "--quiet"], place);
  return { place, source };
}

const COMMANDS = [
  ["run", "main"],
  ["run", "main", "--dry-run"],
  ["run", "main", "--stale"],
  ["run", "main", "--only", "last"],
  ["resume", "RUN"],
  ["check", "main"],
  ["check"],
  ["list"],
  ["runs"],
  ["show", "RUN"],
  ["logs", "RUN", "last"],
  ["graph", "main"],
  ["graph", "--run", "RUN"],
  ["report", "RUN"],
  ["cost"],
  ["prune", "--dry-run"],
  ["import", "runbook.md"],
  ["export", "main"],
  ["agents"],
  ["templates"],
  ["triggers"],
  ["sync"],
];

function routesOf({ source, run, stamp }) {
  const shown = { file: FILE, source, inputs: {}, variables: {} };
  return {
    "List files": ["files"],
    "Read a file": [`files/read?path=${FILE}`],
    "Stale marks": ["pipeline/status", shown],
    Check: ["pipeline/check", { file: FILE, source }],
    Estimate: ["pipeline/estimate", { ...shown, selection: {} }],
    "A run's first events": [`runs/${run}/events?after=0`],
    "Rows of a log": [`logs/rows?stamp=${stamp}&count=100`],
    "Search a log": [`logs/search?stamp=${stamp}&text=999`],
    Agents: ["agents"],
    "Uses of an agent": ["agents/uses?name=agent1"],
    Templates: ["templates"],
    Triggers: ["triggers"],
    Settings: ["settings"],
  };
}

async function measureRoutes({ place, source }, run, rounds, chosen) {
  const kernel = spawn(process.execPath, [BIN, "open", "--no-browser", "--port", "0"], {
    ...place,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(kernel, "exit");
  try {
    const { origin, searchParams } = new URL((await once(createInterface(kernel.stdout), "line"))[0]);
    const headers = { authorization: `Bearer ${searchParams.get("token")}`, "content-type": "application/json" };
    const call = async (path, body) => {
      const response = await fetch(`${origin}/api/${path}`, {
        headers,
        ...(body && { method: "POST", body: JSON.stringify(body) }),
      });
      if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
      return response.text();
    };
    const graph = execFileSync(process.execPath, [BIN, "graph", "--run", run, "--json"], {
      ...place,
      maxBuffer: 1 << 28,
    });
    const { stamp } = JSON.parse(graph).nodes.find(({ id }) => id === "last").spans[0];
    const timed = (request) => async () => {
      const started = performance.now();
      await call(...request);
      return performance.now() - started;
    };
    const routes = Object.entries(routesOf({ source, run, stamp })).filter(([title]) => chosen(title));
    return await interleave(Object.fromEntries(routes.map(([title, request]) => [title, timed(request)])), rounds);
  } finally {
    kernel.kill();
    await exited;
  }
}

export default async function ({ folder, rounds = 3, chosen }) {
  const columns = [];
  for (const scale of SCALES) {
    console.error(`Measuring: ${scale} times the usual size`);
    const project = makeProject(join(folder, `scale${scale}`), scale);
    const quietly = { ...project.place, maxBuffer: 1 << 28, stdio: ["ignore", "pipe", "ignore"] };
    const { run } = JSON.parse(execFileSync(process.execPath, [BIN, "run", "main", "--json"], quietly));
    const routes = await measureRoutes(project, run, rounds, chosen);
    const timed = (args) => async () =>
      (await timeCommand([process.execPath, BIN, ...args.map((arg) => (arg === "RUN" ? run : arg))], project.place)).ms;
    const commands = COMMANDS.map((args) => [`\`${args.join(" ")}\``, timed(args)]).filter(([title]) => chosen(title));
    columns.push({ ...(await interleave(Object.fromEntries(commands), scale > 10 ? 1 : rounds)), ...routes });
  }
  const rows = Object.keys(columns[0]).map((title) => [title, ...columns.map((column) => column[title].toFixed(0))]);
  printTable([["Median ms", ...SCALES.map((scale) => `× ${scale}`)], ...rows]);
}
