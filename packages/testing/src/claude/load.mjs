import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";

// For scripts that Node runs without a build.
export const { startStandIn } = (await runnerImport(fileURLToPath(new URL("stand-in.ts", import.meta.url)))).module;
