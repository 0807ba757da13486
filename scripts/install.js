// Installs the dependencies unless they are current, so that `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { refuseOldNode } from "../bin/node-version.cjs";

const root = join(import.meta.dirname, "..");
const readJson = (path) => JSON.parse(readFileSync(join(root, path), "utf8"));

function isInstalled([path, { version, optional, link }]) {
  if (!path.startsWith("node_modules/") || optional) return true;
  const manifest = join(path, "package.json");
  return existsSync(join(root, manifest)) && (link || readJson(manifest).version === version);
}

refuseOldNode(1);

// npm would link the command to its temporary clone, delete that, and report success.
const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global, npm_config_install_links } = process.env;
if (fromGit && npm_config_global === "true" && npm_config_install_links !== "true") {
  console.error("To install Lanebook globally from git, add --install-links: npm install --global --install-links URL");
  process.exit(1);
}

// The install runs `prepare`, which comes back here.
if (!process.env.LANEBOOK_INSTALLING && !Object.entries(readJson("package-lock.json").packages).every(isInstalled)) {
  console.error("Installing dependencies.");
  // A global install from git passes its own settings down, and would leave out the build tools.
  const flags = ["--global=false", "--include=dev", "--no-save", "--no-audit", "--no-fund"];
  const env = { ...process.env, LANEBOOK_INSTALLING: "1" };
  process.exitCode = spawnSync("npm", ["install", ...flags], { cwd: root, env, stdio: ["ignore", 2, 2] }).status ?? 1;
}
