#!/usr/bin/env node
"use strict";
const { existsSync } = require("node:fs");
const { join } = require("node:path");

const main = join(__dirname, "../dist/cli/main.cjs");
// npm only warns of `engines`, and on an older Node the first sign would be a crash.
if (parseInt(process.versions.node) < 26) {
  console.error(`Lanebook needs Node 26 or later, and this is Node ${process.versions.node} (${process.execPath}).`);
  process.exitCode = 2;
} else if (existsSync(main)) {
  require("./code-cache.cjs").start(main);
} else {
  console.error(`Lanebook is not built. Run "npm install" in ${join(__dirname, "..")}.`);
  process.exitCode = 2;
}
