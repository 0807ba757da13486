// Builds dist/. `node scripts/build.js cli` or `notebook` builds one half. `--if-changed` skips a half that is current.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { globSync } from "tinyglobby";
import { writeCache } from "../bin/code-cache.cjs";

const root = join(import.meta.dirname, "..");
const otherHalf = { cli: "notebook", notebook: "cli" };

function digestOfSources(half) {
  const hash = createHash("sha256");
  const files = globSync(["packages/**", "examples/**", "package*.json", "vite.config.ts"], {
    cwd: root,
    ignore: ["**/*.test.*", "**/node_modules", "packages/testing", `packages/${otherHalf[half]}`],
  });
  for (const file of files.sort()) hash.update(`${file}\0`).update(readFileSync(join(root, file)));
  return hash.digest("hex");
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
  for (const name of readdirSync(folder)) if (name.endsWith(".cjs")) writeCache(join(folder, name));
  writeFileSync(stamp, digest);
}
