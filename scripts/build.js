// Builds dist/. `node scripts/build.js cli` or `notebook` builds one half. `--if-changed` skips a half that is current.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { globSync } from "tinyglobby";

const root = join(import.meta.dirname, "..");
const otherHalf = { cli: "notebook", notebook: "cli" };

function digestOfSources(half) {
  const hash = createHash("sha256");
  const files = globSync(["packages/**", "examples/**", "docs/format.md", "package*.json", "vite.config.ts"], {
    cwd: root,
    ignore: ["**/*.test.*", "**/node_modules", "packages/{testing,temporal}", `packages/${otherHalf[half]}`],
  });
  for (const file of files.sort()) hash.update(`${file}\0`).update(readFileSync(join(root, file)));
  return hash.digest("hex");
}

/** One small run leaves V8's compiled code beside the chunks, for an install that will be read-only. It may fail. */
function trainCodeCache() {
  const folder = mkdtempSync(join(tmpdir(), "lanebook-build-"));
  const cell = (head, code) => `:::shell${head}\n\n\`\`\`bash\n${code}\n\`\`\`\n\n:::\n`;
  const parts = [
    "---\nname: training\ninputs:\n  who: { default: world }\n---\n\n# Training\n\nSome *prose*.\n",
    cell("[First]{#a retry=1}", 'export A=1; echo "$who"'),
    cell("{#b}", 'echo "${a.output}"'),
  ];
  writeFileSync(join(folder, "training.md"), parts.join("\n"));
  spawnSync(process.execPath, [join(root, "bin/lanebook.cjs"), "run", "training.md"], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, LANEBOOK_HOME: join(folder, "store") },
  });
  rmSync(folder, { recursive: true, force: true });
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { "if-changed": { type: "boolean" } } });
for (const half of positionals.length > 0 ? positionals : Object.keys(otherHalf)) {
  if (!(half in otherHalf)) throw new Error(`Build "cli" or "notebook", not "${half}"`);
  if (half === "notebook" && !existsSync(join(root, "packages/notebook/index.html"))) continue;
  const folder = join(root, "dist", half);
  const stamp = join(root, "dist", `.${half}-sources`);
  const digest = digestOfSources(half);
  const isCurrent = existsSync(folder) && existsSync(stamp) && readFileSync(stamp, "utf8") === digest;
  if (values["if-changed"] && isCurrent) continue;

  // Under a test runner this says "test", which would bundle React's development build.
  process.env.NODE_ENV = "production";
  const { build } = await import("vite");
  await build({ configFile: join(root, "vite.config.ts"), mode: half, logLevel: "warn" });
  if (half === "cli") trainCodeCache();
  writeFileSync(stamp, digest);
}
