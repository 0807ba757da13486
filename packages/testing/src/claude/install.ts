import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

export const CLAUDE_VERSION = "2.1.358";

const PACKAGE = `@anthropic-ai/claude-code-${process.platform}-${process.arch}`;
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "lanebook-tests");

let installed: Promise<string> | undefined;

/** The path of the real Claude Code CLI. It is large and proprietary, so it is fetched once, outside the checkout. */
export function installClaude(): Promise<string> {
  return (installed ??= install());
}

async function install(): Promise<string> {
  const folder = join(CACHE, `claude-${CLAUDE_VERSION}`);
  const executable = join(folder, "node_modules", PACKAGE, "claude");
  if (existsSync(executable)) return executable;

  // Test runs may race. Each fills a folder of its own, and the first rename wins, so nobody sees half a binary.
  await mkdir(CACHE, { recursive: true });
  const staging = await mkdtemp(`${folder}-`);
  try {
    const flags = ["--prefix", staging, "--ignore-scripts", "--no-audit", "--no-fund"];
    await promisify(execFile)("npm", ["install", ...flags, `${PACKAGE}@${CLAUDE_VERSION}`], { cwd: staging });
    await rename(staging, folder);
  } catch (error) {
    if (!existsSync(executable)) throw error;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
  return executable;
}
