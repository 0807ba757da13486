import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { createSecrets } from "./secrets.ts";

const secretsOf = (values) => createSecrets("/nowhere", Object.keys(values), values);

test("a secret comes from the environment, else from .env however it was saved", () => {
  const project = mkdtempSync(join(tmpdir(), "lanebook-test-"));
  onTestFinished(() => rmSync(project, { recursive: true }));
  const lines = [
    "\uFEFFA=file",
    "# note",
    "export B='two words' # why",
    "",
    'C="x',
    'y"',
    "D=",
    "E = spaced",
    "OTHER=no",
    "F=last",
  ];
  writeFileSync(join(project, ".env"), lines.join("\r\n"));
  const secrets = createSecrets(project, ["A", "B", "D"], { B: "", F: "environment" });
  secrets.add(["C", "E", "F", "G"]);
  expect(secrets.missing()).toEqual(["D", "G"]);
  expect(secrets.environment({}, [..."ABCEF"])).toEqual({
    A: "file",
    B: "two words",
    C: "x\ny",
    E: "spaced",
    F: "environment",
  });
});

test("an environment holds only the secrets that it was allowed", () => {
  const base = { A: "first", B: "second", PATH: "/bin" };
  expect(createSecrets("/nowhere", ["A", "B"], base).environment(base, ["B"])).toEqual({ B: "second", PATH: "/bin" });
});

test("a secret is masked in the forms that programs print it in", () => {
  const value = `pa ss'wo"rd/$1+x`;
  const { mask } = secretsOf({ KEY: value });
  expect(mask(`${value} ${JSON.stringify(value)} ${encodeURIComponent(value)} ${btoa(value)}`)).toBe(
    '*** "***" *** ***',
  );
  for (const user of ["a:", "ab:", "abc:"]) expect(mask(btoa(user + value))).toMatch(/^.{0,8}\*\*\*.{0,4}$/);
});

test("a secret of several lines is masked whole, and line by line when something comes between", () => {
  const key = "-----BEGIN KEY-----\nAAAABBBBCCCC\nDDDDEEEEFFFF\n-----END KEY-----\n";
  const { mask } = secretsOf({ KEY: key });
  expect(mask(key)).toBe("***\n");
  expect(mask(key.replaceAll("\n", "\r\n"))).toBe("***\r\n");
  expect(mask(key.replace(/^(?=.)/gm, "> "))).toBe("> -----BEGIN KEY-----\n> ***\n> ***\n> -----END KEY-----\n");
});

test("wherever a stream is cut, it is masked as the whole text is, and no secret is left", async () => {
  const word = (minLength, maxLength) => fc.string({ unit: fc.constantFrom(..."abé\n"), minLength, maxLength });
  const property = fc.property(fc.array(word(1, 5), { maxLength: 3 }), fc.array(word(0, 6)), (values, chunks) => {
    const secrets = secretsOf({ ...values });
    const stream = secrets.stream();
    const streamed = chunks.map(stream.push).join("") + stream.flush();
    expect(streamed).toBe(secrets.mask(chunks.join("")));
    for (const value of values) if (value.trim()) expect(streamed).not.toContain(value.trim());
  });
  await fc.assert(property, { seed: 11, numRuns: 1000 });
});

test("only what may start a secret is held back", () => {
  const stream = secretsOf({ KEY: "hunter2" }).stream();
  expect(["Password: ", "a hun", "t", "ing hunter2", " h"].map(stream.push)).toEqual([
    "Password: ",
    "a ",
    "",
    "hunting ***",
    " ",
  ]);
  expect(stream.flush()).toBe("h");
});

test.each([
  ["GITHUB_TOKEN", "abcdef123456", "***"],
  ["AWS_SECRET_ACCESS_KEY", "/JalrXUtnFEMI/K7MDENG/bPxRfiCYzzzzzzzKEY", "***"],
  ["PGPASSWORD", "1234", "***"],
  ["apiKey", "abcdef", "***"],
  ["DATABASE_URL", "postgres://app:hunter2@db/app", "postgres://app:***@db/app"],
  ["HEADER", `Bearer ghp_${"a".repeat(36)}`, "Bearer ***"],
])("the export %s is a credential", (name, value, masked) => {
  const secrets = secretsOf({});
  secrets.noticeExport(name, value);
  expect(secrets.mask(value)).toBe(masked);
});

test.each([
  ["TOKEN_COUNT", "3"],
  ["MAX_TOKENS", "200000"],
  ["SSH_AUTH_SOCK", "/tmp/ssh-x/agent.1"],
  ["KEY_FILE", "id_rsa.pem"],
  ["GOOGLE_APPLICATION_CREDENTIALS", "/home/me/key.json"],
  ["USE_AUTH", "disabled"],
  ["GIT_AUTHOR_NAME", "Somebody"],
  ["TOKENIZERS_PARALLELISM", "sometimes"],
  ["CACHE_KEY", "linux-node-20"],
  ["SECRET_NAME", "prod-database"],
  ["PATH", "/usr/bin:/bin"],
  ["API_URL", "https://example.com:8080/a@b"],
])("the export %s is harmless", (name, value) => {
  const secrets = secretsOf({});
  secrets.noticeExport(name, value);
  expect(secrets.mask(value)).toBe(value);
});
