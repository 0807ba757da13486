import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { createSecrets } from "../secrets/secrets.ts";
import { logPath, readLogRange } from "./files.ts";
import { openLog } from "./log.ts";
import { outputFile, readLogText, readOutput, storeOutput } from "./outputs.ts";

const secrets = createSecrets("/nowhere", ["KEY"], { KEY: "hunter2" });
const stamp = "run/1.1";

function createHome() {
  const home = mkdtempSync(join(tmpdir(), "lanebook-test-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  return home;
}

function record(...writes) {
  const home = createHome();
  const log = openLog(home, stamp, secrets);
  for (const [stream, chunk] of writes) log.write(stream, chunk);
  const result = log.output();
  log.close();
  return { home, log, ...result };
}

test("any mix of the two streams gives back the output, its file and its true text", async () => {
  const chunk = fc.constantFrom("a", "\n", "é", "hun", "ter2", "hunter2", "é".repeat(20_000));
  const property = fc.property(fc.array(fc.tuple(fc.constantFrom("stdout", "stdout", "stderr"), chunk)), (writes) => {
    const { home, output, unmasked } = record(...writes);
    const truth = writes.flatMap(([stream, text]) => (stream === "stdout" ? text : [])).join("");
    const masked = truth.replaceAll("hunter2", "***");
    expect(readFileSync(outputFile(home, stamp, output), "utf8")).toBe(masked);
    expect(readOutput(home, output)).toBe(masked.replace(/\n$/, ""));
    expect(masked.startsWith(output.text)).toBe(true);
    expect(unmasked).toBe(masked === truth ? undefined : truth.replace(/\n$/, ""));
  });
  await fc.assert(property, { seed: 3, numRuns: 120, examples: [[Array(3).fill(["stdout", "é".repeat(20_000)])]] });
});

test("a long output is stored once, for its owner only", () => {
  const { home, output } = record(["stdout", "x".repeat(100_000)], ["stderr", "done"]);
  expect(output).toEqual({ text: "x".repeat(65_536), file: "runs/run/1.1.log", bytes: 100_000 });
  expect(readdirSync(join(home, "runs/run"))).toEqual(["1.1.log"]);
  expect(statSync(logPath(home, stamp)).mode & 0o777).toBe(0o600);
  expect(statSync(join(home, "runs/run")).mode & 0o777).toBe(0o700);
});

test("bytes that are not text reach the file intact", () => {
  const bytes = Buffer.from([0, 255, 254, 10]);
  const { home, output } = record(["stderr", "note"], ["stdout", bytes]);
  expect(readFileSync(outputFile(home, stamp, output))).toEqual(bytes);
});

test("what comes after the result goes into the log, but not into the output", () => {
  const { home, log, output } = record(["stdout", "x".repeat(100_000)]);
  log.write("stdout", "later hunter2\n");
  expect(readLogRange(home, stamp, 99_999).toString()).toBe("xlater ***\n");
  expect(statSync(outputFile(home, stamp, output)).size).toBe(100_000);
});

test("a secret that is half written when the result is taken is not completed in the log", () => {
  const { home, log } = record(["stdout", "a hun"], ["stderr", " hu"]);
  for (const piece of ["t", "er2\n"]) log.write("stdout", piece);
  log.write("stderr", "man\n");
  expect(readLogText(home, stamp)).toBe("a  hunhu***\nman");
});

test("the log as text has both streams and no colours", () => {
  const { home } = record(["stdout", "\x1b[31mred\x1b[0m\n"], ["stderr", "plain\n"]);
  expect(readLogText(home, stamp)).toBe("red\nplain");
  expect(readLogText(home, "run/9.9")).toBe("");
});

test("past 16 MB, reading is refused and .file is suggested", () => {
  const { home, output, unmasked } = record(["stdout", "hunter2"], ["stdout", Buffer.alloc(17 * 2 ** 20, "x")]);
  expect([output.masked, unmasked]).toEqual([true, undefined]);
  expect(() => readOutput(home, output)).toThrow(/16 MB.*\.file/);
  expect(() => readLogText(home, stamp)).toThrow(/16 MB.*\.file/);
});

test("an output that is not standard output keeps its final newline, and its loss is an error", () => {
  const home = createHome();
  const text = "answer\n".repeat(20_000);
  const output = storeOutput(home, stamp, text);
  expect(readOutput(home, output)).toBe(text);
  rmSync(outputFile(home, stamp, output));
  expect(() => readOutput(home, output)).toThrow("removed or changed");
});

test.skipIf(!existsSync("/dev/full"))("a full disk is reported once, and nothing throws", () => {
  const home = createHome();
  mkdirSync(join(home, "runs/run"), { recursive: true });
  symlinkSync("/dev/full", logPath(home, stamp));
  const failures = [];
  const log = openLog(home, stamp, secrets, undefined, (reason) => failures.push(reason));
  log.write("stdout", "a");
  log.write("stdout", "b");
  log.close();
  expect(failures).toEqual([{ code: "disk-full", message: expect.stringContaining("the disk is full") }]);
  expect(log.failure).toBe(failures[0]);
});
