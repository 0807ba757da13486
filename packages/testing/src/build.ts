import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { TestProject } from "vitest/node";

export default function buildWhatTheTestsRun({ name, config }: TestProject): void {
  const halves = name === "browser" ? ["cli", "notebook"] : ["cli"];
  const script = join(config.root, "scripts/build.js");
  execFileSync(process.execPath, [script, "--if-changed", ...halves], { stdio: "inherit" });
}
