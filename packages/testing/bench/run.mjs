// npm run bench [-- SUITE… --rounds N --only TEXT]
// A suite is a file NAME.bench.mjs in this folder, whose default export measures and prints.
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

const SUFFIX = ".bench.mjs";
const suites = readdirSync(import.meta.dirname).flatMap((file) =>
  file.endsWith(SUFFIX) ? file.slice(0, -SUFFIX.length) : [],
);
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: "string" }, only: { type: "string", default: "" } },
});
const unknown = positionals.find((name) => !suites.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${suites.join(", ")}.`);
  process.exit(2);
}

const machine = `${availableParallelism()} × ${cpus()[0]?.model.trim()}`;
console.log(`${machine}, Node ${process.versions.node}, load ${loadavg()[0].toFixed(1)}`);
const root = realpathSync(mkdtempSync(join(tmpdir(), "lanebook-bench-")));
process.on("exit", () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));

for (const name of positionals.length > 0 ? positionals : suites) {
  console.log(`\n## ${name}\n`);
  const folder = join(root, name);
  mkdirSync(folder);
  const { default: measure } = await import(`./${name}${SUFFIX}`);
  await measure({
    folder,
    rounds: values.rounds === undefined ? undefined : Number(values.rounds),
    chosen: (title) => new RegExp(values.only, "i").test(title),
  });
}
