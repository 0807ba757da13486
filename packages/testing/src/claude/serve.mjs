// Serves the stand-in API until it is stopped, and prints the variables that point Lanebook at it, on one line.
// Usage: node packages/testing/src/claude/serve.mjs [SCRIPT.yaml]
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { startStandIn } from "./stand-in.ts";

const [file] = process.argv.slice(2);
const { env } = await startStandIn(file ? parse(readFileSync(file, "utf8")) : {});
console.log(
  Object.entries(env)
    .map(([name, value]) => `${name}=${value}`)
    .join(" "),
);
