import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { createSecrets } from "../secrets/secrets.ts";
import { Gate } from "../server/gate.ts";
import { temporaryFolder } from "../store/testing/temporary.ts";
import { clearFaults, faultLog, readFaults, recordFault } from "./log.ts";
import { maskFault } from "./mask.ts";

afterEach(() => vi.unstubAllEnvs());

test.each([
  [`GET /?token=${new Gate(1).token}&x=1`, "GET /?token=***&x=1"],
  ["authorization: Bearer abc.def-ghi_123", "authorization: *** ***"],
  ['{"apiKey": "made up value", "port": "4870"}', '{"apiKey": "***", "port": "4870"}'],
  ['"{\\"password\\":\\"hunter2\\"}"', '"{\\"password\\":\\"***\\"}"'],
  ["Error: DB_PASSWORD=hunter2 was refused", "Error: DB_PASSWORD=*** was refused"],
  ["deploy --api-key abcdef123 --region north", "deploy --api-key *** --region north"],
  ["postgres://app:hunter2@db/app", "postgres://app:***@db/app"],
  [`pushed with ghp_${"a1".repeat(18)}.`, "pushed with ***."],
  ["key -----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY----- is bad", "key *** is bad"],
  ["at signIn (auth/token.ts:12:3)", "at signIn (auth/token.ts:12:3)"],
])("%s is kept as %s", (text, masked) => {
  expect(maskFault(text)).toBe(masked);
});

test("a run's secrets, the environment's credentials, .env and the home folder are masked", () => {
  const project = temporaryFolder();
  writeFileSync(join(project, ".env"), "PLAIN=from-the-file\nPORT=3000\n");
  vi.stubEnv("HOME", "/home/al ice");
  vi.stubEnv("SOME_TOKEN", "from-the-environment");
  createSecrets(project, ["DECLARED"], { DECLARED: "from-a-run" });
  const text =
    "from-the-file from-the-environment from-a-run 3000 /home/al ice/a file:///home/al%20ice/b /home/al iced";
  expect(maskFault(text, project)).toBe("*** *** *** 3000 ~/a file://~/b /home/al iced");
});

test("the log is private, keeps an error's cause, counts repeats and outlives half a line", () => {
  const home = temporaryFolder();
  const error = new Error("outer", { cause: new Error("password=hunter2") });
  recordFault(home, { source: "kernel", during: "GET /a", error });
  appendFileSync(faultLog(home), '{"at": "20\nnull\n');
  recordFault(home, { source: "cli", during: "run", error: "another" });
  recordFault(home, { source: "kernel", during: "GET /b", error });
  expect(readFaults(home)).toMatchObject([
    { during: "GET /b", times: 2, detail: expect.stringContaining("password=***") },
    { detail: "another", times: 1 },
  ]);
  expect(readFileSync(faultLog(home), "utf8")).not.toContain("hunter2");
  expect(statSync(faultLog(home)).mode & 0o777).toBe(0o600);
});

test("the log rotates, and drops its oldest part", () => {
  const home = temporaryFolder();
  const logs = () => readdirSync(home).filter((name) => name.startsWith("errors"));
  for (let count = 0; count < 120; count++) {
    recordFault(home, { source: "cli", during: String(count), error: `${count} ${"long text ".repeat(1700)}` });
  }
  expect(logs()).toEqual(["errors.log", "errors.log.1", "errors.log.2"]);
  const kept = readFaults(home).map(({ during }) => Number(during));
  expect(kept).toEqual(kept.map((_, index) => 119 - index));
  expect(kept.length).toBeLessThan(100);
  clearFaults(home);
  expect(logs()).toEqual([]);
});

test("a log that cannot be written raises nothing", () => {
  const file = join(temporaryFolder(), "file");
  writeFileSync(file, "");
  expect(recordFault(file, { source: "cli", during: "run", error: "lost" })).toBe(false);
});
