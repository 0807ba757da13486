"use strict";
// Loads the bundle's chunks with V8's compiled code. A run starts about 20 ms sooner than with `module.enableCompileCache`.
const fs = require("node:fs");
const { createRequire, wrap } = require("node:module");
const path = require("node:path");
const { Script } = require("node:vm");

const cachePath = (folder, file) =>
  path.join(folder, `${path.basename(file)}.${process.versions.v8}-${process.arch}.cache`);

/** Where to look for caches. New ones go in the first, which is the user's own if the install is not, as after `sudo`. */
function cacheFolders(install) {
  try {
    fs.accessSync(install, fs.constants.W_OK);
    return [install];
  } catch {
    const { XDG_CACHE_HOME, HOME } = process.env;
    const own = XDG_CACHE_HOME || (HOME && path.join(HOME, ".cache"));
    return own && path.isAbsolute(own) ? [path.join(own, "lanebook"), install] : [install];
  }
}

/** A cache is the source, a byte that says if it is trained, and V8's data. V8 itself checks only the source's length. */
function readCache(folder, file, source) {
  try {
    const cache = fs.readFileSync(cachePath(folder, file));
    if (!source.equals(cache.subarray(0, source.length))) return undefined;
    return { trained: cache[source.length] === 1, data: cache.subarray(source.length + 1) };
  } catch {
    return undefined;
  }
}

function writeCache(folder, { file, source, script }, trained) {
  const temporary = `${cachePath(folder, file)}.${process.pid}`;
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.accessSync(folder, fs.constants.W_OK);
    const cache = Buffer.concat([source, Buffer.of(Number(trained)), script.createCachedData()]);
    fs.writeFileSync(temporary, cache, { flush: true });
    fs.renameSync(temporary, cachePath(folder, file));
  } catch {
    // A read-only or full disk only makes the next start slower.
  }
}

exports.start = function start(main) {
  const chunks = new Map();
  const folder = path.dirname(main);
  const caches = cacheFolders(folder);
  const requireOutside = createRequire(main);
  const requireAny = (name) => (/^\.\/[^/]+\.cjs$/.test(name) ? load(path.join(folder, name)) : requireOutside(name));
  Object.assign(requireAny, requireOutside);

  function load(file) {
    if (chunks.has(file)) return chunks.get(file).module.exports;
    const module = { exports: {} };
    const source = fs.readFileSync(file);
    const cache = caches.reduce((found, place) => found ?? readCache(place, file, source), undefined);
    const script = new Script(wrap(source.toString()), { filename: file, cachedData: cache?.data });
    const cached = cache !== undefined && !script.cachedDataRejected;
    chunks.set(file, { file, source, script, module, cached, trained: cached && cache.trained });
    script.runInThisContext()(module.exports, requireAny, module, file, folder);
    return module.exports;
  }

  // A cache holds the functions called so far, since loading all of them costs more than compiling a few. The start
  // that matters most is that of `run`, so the first run to succeed trains each cache once more.
  process.once("exit", (status) => {
    const trains = process.argv[2] === "run" && status === 0;
    for (const chunk of chunks.values()) {
      if (trains ? !chunk.trained : !chunk.cached) writeCache(caches[0], chunk, trains);
    }
  });
  load(main);
};
