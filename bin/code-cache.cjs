"use strict";
// Loads the bundle's chunks with V8's compiled code, which Node does not keep by itself before version 22.
const fs = require("node:fs");
const { createRequire, wrap } = require("node:module");
const path = require("node:path");
const { Script } = require("node:vm");

const modules = new Map();
const uncached = [];
const cachePath = (file) => `${file}.${process.versions.v8}-${process.arch}.cache`;

/** V8 checks only the length of the source, so a cache starts with the very bytes that it was made from. */
function readCache(file, source) {
  try {
    const cache = fs.readFileSync(cachePath(file));
    return source.equals(cache.subarray(0, source.length)) ? cache.subarray(source.length) : undefined;
  } catch {
    return undefined;
  }
}

/** Compiles every function, not only those that one command happened to call. */
function writeCache(file) {
  const temporary = `${cachePath(file)}.${process.pid}`;
  try {
    fs.accessSync(path.dirname(file), fs.constants.W_OK);
    const source = fs.readFileSync(file);
    const { setFlagsFromString } = require("node:v8");
    setFlagsFromString("--no-lazy");
    // Under its own name, V8 would hand back the script that it has already compiled lazily.
    const script = new Script(wrap(source.toString()), { filename: temporary });
    setFlagsFromString("--lazy");
    fs.writeFileSync(temporary, Buffer.concat([source, script.createCachedData()]), { flush: true });
    fs.renameSync(temporary, cachePath(file));
  } catch {
    // A read-only install or a full disk only makes the next start slower.
  }
}

function load(file) {
  if (modules.has(file)) return modules.get(file).exports;
  const module = { exports: {} };
  modules.set(file, module);

  const source = fs.readFileSync(file);
  const cachedData = readCache(file, source);
  const script = new Script(wrap(source.toString()), { filename: file, cachedData });
  if (!cachedData) uncached.push(file);

  const folder = path.dirname(file);
  const requireOutside = createRequire(file);
  const requireChunk = (name) => (/^\.\/[^/]+\.cjs$/.test(name) ? load(path.join(folder, name)) : requireOutside(name));
  script.runInThisContext()(module.exports, Object.assign(requireChunk, requireOutside), module, file, folder);
  return module.exports;
}

process.once("exit", () => uncached.forEach(writeCache));

module.exports = { load, writeCache };
