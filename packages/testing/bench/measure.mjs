import { spawn } from "node:child_process";
import { dirname, join } from "node:path";

export const BIN = join(import.meta.dirname, "../../../bin/lanebook.cjs");

/** `head` is what follows the kind, such as `{#id}`. */
export const shellCell = (head, code) => `:::shell${head}\n\n\`\`\`bash\n${code}\n\`\`\`\n\n:::\n`;

/** Nothing of the caller's own environment, so that no benchmark can reach an account or the real history. */
export function cleanEnvironment(folder, more = {}) {
  return {
    PATH: `${dirname(process.execPath)}:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin`,
    HOME: folder,
    LANG: "C.UTF-8",
    LANEBOOK_HOME: join(folder, "store"),
    LANEBOOK_CLAUDE: join(folder, "no-claude"),
    ...more,
  };
}

/** Times a whole process, whose output is read and counted. Rejects if it fails. */
export function timeCommand([program, ...args], { cwd, env }) {
  return new Promise((resolve, reject) => {
    const started = performance.now();
    const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
    let bytes = 0;
    let stderr = "";
    child.stdout.on("data", (chunk) => (bytes += chunk.length));
    child.stderr.on("data", (chunk) => (stderr = (stderr + chunk).slice(-2000)));
    child.on("error", reject).on("close", (status) => {
      if (status === 0) resolve({ ms: performance.now() - started, bytes, stderr });
      else reject(new Error(`${[program, ...args].join(" ")} exited with ${status}\n${stderr}`));
    });
  });
}

export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.ceil((sorted.length - 1) / 2)]) / 2;
}

/**
 * Lets the contenders take turns, so that a busy moment slows them all, after one round that does not count. Each
 * is a function that resolves to a figure. Gives each one's median.
 */
export async function interleave(contenders, rounds) {
  const names = Object.keys(contenders);
  const figures = new Map(names.map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const name of round % 2 ? names : names.toReversed()) {
      const figure = await contenders[name]();
      if (round > 0) figures.get(name).push(figure);
    }
  }
  return Object.fromEntries(names.map((name) => [name, median(figures.get(name))]));
}

/** As markdown. The first row is the heading. */
export function printTable(rows) {
  const widths = rows[0].map((_, column) => Math.max(3, ...rows.map((row) => String(row[column] ?? "").length)));
  const line = (row) => `| ${widths.map((width, column) => String(row[column] ?? "").padEnd(width)).join(" | ")} |`;
  console.log([rows[0], widths.map((width) => "-".repeat(width)), ...rows.slice(1)].map(line).join("\n"), "\n");
}

/** A row of a table of targets. It is left out if the figure could not be measured. */
export function targetRows(title, figure, most) {
  if (!Number.isFinite(figure)) return [];
  return [[title, figure.toFixed(figure < 50 ? 2 : 0), `≤ ${most}`, figure <= most ? "met" : "missed"]];
}
