// Installs the SDK unless it is current, and builds dist/. The build tools are the repository's own.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";

const root = import.meta.dirname;
const manifestAt = (folder) => JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
const isInstalled = ([name, version]) =>
  existsSync(join(root, "node_modules", name)) && manifestAt(`node_modules/${name}`).version === version;

if (!Object.entries(manifestAt(".").dependencies).every(isInstalled)) {
  console.error("Installing Temporal's SDK.");
  const flags = ["--prefix", root, "--global=false", "--ignore-scripts", "--no-audit", "--no-fund"];
  const { status } = spawnSync("npm", ["ci", ...flags], { cwd: root, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

await build({
  configFile: false,
  root,
  logLevel: "warn",
  ssr: { external: true },
  build: {
    ssr: "src/index.ts",
    target: "node26",
    rolldownOptions: {
      output: { format: "cjs", entryFileNames: "[name].cjs", chunkFileNames: "[name].cjs", dynamicImportInCjs: false },
    },
  },
});

// Bundled now, so that a worker starts at once. It fits only this version of the SDK, which is therefore pinned.
const { bundleWorkflowCode, DefaultLogger } = await import("@temporalio/worker");
const workflowsPath = join(root, "src/workflow.ts");
const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") });
writeFileSync(join(root, "dist/workflow.js"), code);
