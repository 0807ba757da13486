// What a worker adds to a cell, and what a second worker adds to a run. It needs `npm run temporal` and `temporal`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasTemporal, startTemporal } from "../src/temporal.mjs";
import { BIN, cleanEnvironment, interleave, printTable, timeCommand } from "./measure.mjs";

const CHAIN = 20;
const [WAITING_CELLS, WAIT_SECONDS, SLOTS] = [24, 5, 4];

const shell = (head, code) => `:::shell{#${head}}\n\n\`\`\`bash\n${code}\n\`\`\`\n\n:::\n`;
const chain = (length, options) => Array.from({ length }, (_, n) => shell(`c${n}${options}`, "echo hi")).join("\n");
const waiting = (label) =>
  `${shell("list", `seq ${WAITING_CELLS}`)}\n::::each{#all over=list.lines runs-on=${label} concurrency=${WAITING_CELLS}}\n\n${shell("wait", `sleep ${WAIT_SECONDS}`)}\n::::\n`;

export default async function measure({ folder, rounds = 3, chosen }) {
  if (!hasTemporal) return console.log("Left out: it needs `npm run temporal`, and Temporal's command line on PATH.");
  const temporal = await startTemporal(folder);
  const place = (name) => {
    const cwd = join(folder, name);
    mkdirSync(cwd);
    return { cwd, env: cleanEnvironment(join(folder, `${name}-home`), { TEMPORAL_ADDRESS: temporal.address }) };
  };
  const workers = [["one", "both"], ["both"]].map((labels, number) => {
    const flags = [...labels.flatMap((label) => ["--label", label]), "--concurrency", `${SLOTS}`];
    return spawn(process.execPath, [BIN, "worker", ...flags], {
      ...place(`worker-${number}`),
      stdio: ["ignore", "pipe", "inherit"],
    });
  });
  try {
    await Promise.all(workers.map((worker) => once(worker.stdout, "data").then(() => worker.stdout.resume())));
    const project = place("project");
    const documents = {
      local: chain(1, ""),
      localChain: chain(CHAIN + 1, ""),
      remote: chain(1, " runs-on=one"),
      remoteChain: chain(CHAIN + 1, " runs-on=one"),
      one: waiting("one"),
      both: waiting("both"),
    };
    for (const [name, text] of Object.entries(documents)) writeFileSync(join(project.cwd, `${name}.md`), text);
    const git = (...args) => execFileSync("git", args, { ...project, stdio: "ignore" });
    git("init", "--bare", "../origin.git");
    git("init");
    git("add", ".");
    git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-m", "Start");
    git("remote", "add", "origin", "../origin.git");
    git("push", "origin", "HEAD");
    const run = (name) => async () => (await timeCommand([process.execPath, BIN, "run", `${name}.md`], project)).ms;
    const time = (...names) => interleave(Object.fromEntries(names.map((name) => [name, run(name)])), rounds);

    if (chosen("overhead")) {
      const ms = await time("local", "localChain", "remote", "remoteChain");
      const row = (title, first, all) => [title, first.toFixed(0), ((all - first) / CHAIN).toFixed(1)];
      printTable([
        ["Overhead", "A run of one cell, ms", "Each further cell, ms"],
        row("Local", ms.local, ms.localChain),
        row("On a worker", ms.remote, ms.remoteChain),
      ]);
    }
    if (chosen("throughput")) {
      const { one, both } = await time("one", "both");
      printTable([
        [
          `${WAITING_CELLS} cells that wait ${WAIT_SECONDS} s, ${SLOTS} a worker`,
          "One worker, s",
          "Two, s",
          "Gain",
          "Target",
          "",
        ],
        [
          "Whole run",
          (one / 1000).toFixed(1),
          (both / 1000).toFixed(1),
          (one / both).toFixed(2),
          "≥ 1.8",
          one / both >= 1.8 ? "met" : "missed",
        ],
      ]);
    }
  } finally {
    for (const worker of workers) worker.kill("SIGKILL");
    await temporal.stop();
  }
}
