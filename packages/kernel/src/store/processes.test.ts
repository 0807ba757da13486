import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { withFileLock } from "./file-lock.ts";
import { temporaryFolder, temporaryStore } from "./testing/temporary.ts";

// Under node_modules, so that the bundle finds the native module.
const cache = join(import.meta.dirname, "../../../../node_modules/.cache");
mkdirSync(cache, { recursive: true });
const outDir = mkdtempSync(join(cache, "store-"));
afterAll(() => rmSync(outDir, { recursive: true }));

beforeAll(async () => {
  const entry = join(outDir, "entry.js");
  const modules = ["store.ts", "file-lock.ts", "testing/recorded-run.ts"].map((file) =>
    join(import.meta.dirname, file),
  );
  writeFileSync(entry, modules.map((file) => `export * from ${JSON.stringify(file)};`).join("\n"));
  await build({
    configFile: false,
    logLevel: "silent",
    ssr: { noExternal: true },
    build: {
      ssr: entry,
      outDir,
      emptyOutDir: false,
      rolldownOptions: { output: { format: "cjs", entryFileNames: "store.cjs" } },
    },
  });
});

/** The script has the store's functions, and `home`. `ready` resolves with the first thing that it prints. */
function start(home, script, wrapper = []) {
  const prelude = `const { openStore, startRun, withFileLock } = require(process.argv[1]), home = process.argv[2];`;
  const [command, ...args] = [...wrapper, process.execPath, "-e", prelude + script, join(outDir, "store.cjs"), home];
  const child = spawn(command, args, { env: {}, stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const ready = once(child.stdout, "data").then(([text]) => String(text).trim());
  return { child, ready, exit: once(child, "exit").then(([code]) => code) };
}

test("20 processes that open a new store at once all record their runs", async () => {
  const home = join(temporaryFolder(), "new");
  const script = `console.log("ready"); process.stdin.resume().on("end", () => startRun(openStore(home)).succeed("a").end())`;
  const all = Array.from({ length: 20 }, () => start(home, script));
  await Promise.all(all.map(({ ready }) => ready));
  for (const { child } of all) child.stdin.end();
  expect(await Promise.all(all.map(({ exit }) => exit))).toEqual(all.map(() => 0));
  expect(temporaryStore(home).listRuns({ status: "succeeded" }).runs).toHaveLength(20);
  expect(readdirSync(join(home, "owners"))).toEqual([]);
});

test("a killed owner's run is interrupted, even while its process lingers as a zombie", async () => {
  const store = temporaryStore();
  const script = `startRun(openStore(home), { id: "r" }).succeed("a").start("b"); console.log(process.pid); setTimeout(() => {}, 60000)`;
  const neverReaps = ["/bin/sh", "-c", '"$@" & exec /bin/sleep 60', "sh"];
  const pid = Number(await start(store.home, script, neverReaps).ready);
  const claimed = store.claim("r", store.events("r").length);
  process.kill(pid, "SIGKILL");
  expect(claimed).toBe(false);
  await vi.waitUntil(() => store.summary("r")?.status === "interrupted", 30_000);
  expect(process.kill(pid, 0)).toBe(true);
  expect(store.summary("r")?.cells).toEqual({ succeeded: 1, interrupted: 1 });
});

test("a lock holds across processes until its holder is killed, and a waiter can give up", async () => {
  const file = join(temporaryFolder(), "lock");
  const holder = start(
    file,
    `withFileLock(home, undefined, () => new Promise(() => { console.log("held"); process.stdin.resume() }))`,
  );
  await holder.ready;
  const order = [];
  const take = (name, signal?) => withFileLock(file, signal, async () => order.push(name));
  const [impatient, patient, queued] = [
    take("impatient", AbortSignal.timeout(100)),
    take("patient"),
    take("queued", AbortSignal.timeout(50)),
  ];
  await Promise.all([expect(impatient).rejects.toThrow("timeout"), expect(queued).rejects.toThrow("timeout")]);
  expect(order).toEqual([]);
  holder.child.kill("SIGKILL");
  await patient;
  expect(order).toEqual(["patient"]);
});
