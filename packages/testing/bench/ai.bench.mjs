// An AI cell beside the same bare `claude -p` call. The stand-in API answers at once, which is our worst case: a real
// model adds the same seconds to both.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startStandIn } from "../src/claude/stand-in.ts";
import { BIN, cleanEnvironment, interleave, median, printTable, targetRows, timeCommand } from "./measure.mjs";

const SCRIPT = {
  Answer: "An answer.",
  Build: [{ tools: [{ name: "Bash", input: { command: "echo $RANDOM > built.txt" } }] }, "Built."],
  Essay: { text: Array.from({ length: 10_000 }, (_, index) => (index % 12 ? "word " : "word\n")) },
};

/** Shows how much of a difference is the CLI's own work of streaming, which a cell needs. */
const STREAMING = ["--verbose", "--output-format=stream-json", "--include-partial-messages"];

const WORK = [
  { title: "One answer", prompt: "Answer" },
  { title: "One answer of 10,000 pieces", prompt: "Essay" },
  { title: "A command that writes a file", prompt: "Build" },
  { title: "The same among 20,000 files", prompt: "Build", files: 20_000 },
  { title: "Ten answers in a row", prompt: "Answer", cells: 10 },
];

function makeProject(cwd, env, { prompt, files = 200, cells = 1 }) {
  for (let index = 0; index < files; index++) {
    const folder = join(cwd, "src", String(Math.floor(index / 50)));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${index}.js`), `export default ${index};\n`);
  }
  writeFileSync(join(cwd, "p.md"), `:::ai{allow=Bash}\n${prompt}\n:::\n\n`.repeat(cells));
  const git = (...args) => execFileSync("git", args, { cwd, env, stdio: "ignore" });
  git("init");
  git("add", "--all");
  git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", "commit", "--message=Start");
}

export default async function measure({ folder, rounds = 11, chosen }) {
  const api = await startStandIn(SCRIPT);
  const env = cleanEnvironment(folder, { ...api.env, TMPDIR: folder });
  const times = [["Work, ms", "claude -p", "…streaming", "The cells", "lanebook run"]];
  const targets = [["Against claude -p", "Ratio", "Target", ""]];
  for (const [index, work] of WORK.filter(({ title }) => chosen(title)).entries()) {
    const { title, prompt, cells = 1 } = work;
    const place = { cwd: join(folder, `project-${index}`), env };
    makeProject(place.cwd, env, work);
    const call = [env.LANEBOOK_CLAUDE, "-p", prompt, "--permission-mode=default", "--allowedTools=Bash"];
    async function timeCalls(command) {
      let ms = 0;
      for (let turn = 0; turn < cells; turn++) ms += (await timeCommand(command, place)).ms;
      return ms;
    }
    const cellTimes = [];
    const { bare, streaming, whole } = await interleave(
      {
        bare: () => timeCalls(call),
        streaming: () => timeCalls([...call, ...STREAMING]),
        async whole() {
          const { ms } = await timeCommand([process.execPath, BIN, "run", "p.md"], place);
          const report = JSON.parse(execFileSync(process.execPath, [BIN, "show", "last", "--json"], place));
          cellTimes.push(report.cells.reduce((sum, { durationMs }) => sum + durationMs, 0));
          return ms;
        },
      },
      rounds,
    );
    const own = median(cellTimes.slice(1));
    times.push([title, ...[bare, streaming, own, whole].map(Math.round)]);
    targets.push(...targetRows(`${title}: the cells`, own / bare, 1.15));
    targets.push(...targetRows(`${title}: the whole command`, whole / bare, 1.15));
  }
  await api.close();
  printTable(times);
  printTable(targets);
}
