#!/usr/bin/env node
"use strict";
const { existsSync } = require("node:fs");
const { join } = require("node:path");

require("./node-version.cjs").refuseOldNode(2);

const main = join(__dirname, "../dist/cli/main.cjs");
if (existsSync(main)) {
  require("./code-cache.cjs").start(main);
} else {
  console.error(`Lanebook is not built. Run "npm install" in ${join(__dirname, "..")}.`);
  process.exitCode = 2;
}
