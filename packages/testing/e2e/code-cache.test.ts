import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createProject, REPOSITORY } from "@lanebook/testing";
import { expect, onTestFinished, test } from "vitest";

const saying = (word: string) => `function say() { console.log("${word}"); } say();`;

function install() {
  const project = createProject({ "dist/cli/main.cjs": 'require("./chunk.cjs")', "dist/cli/chunk.cjs": saying("one") });
  cpSync(join(REPOSITORY, "bin"), project.path("bin"), { recursive: true });
  const start = () => execFileSync(process.execPath, [project.path("bin/lanebook.cjs")], { env: {}, encoding: "utf8" });
  const cacheName = () => readdirSync(project.path("dist/cli")).find((name) => /^chunk.*\.cache$/.test(name));
  return { project, start, cacheName };
}

test("compiled code is never used for other source, even of the same length", () => {
  const { project, start, cacheName } = install();
  expect([start(), start()]).toEqual(["one\n", "one\n"]);
  expect(cacheName()).toBeDefined();
  project.write("dist/cli/chunk.cjs", saying("two"));
  expect(start()).toBe("two\n");
});

test("a cache that V8 refuses, or that can be neither read nor written, changes nothing", () => {
  const { project, start, cacheName } = install();
  start();
  const cache = `dist/cli/${cacheName()}`;
  project.write(cache, `${saying("one")}\x01not what V8 wrote`);
  expect(start()).toBe("one\n");
  execFileSync("sh", ["-c", 'rm "$0" && mkdir "$0"', project.path(cache)]);
  expect(start()).toBe("one\n");
});

test("a read-only install keeps its compiled code in the user's cache", () => {
  const { project } = install();
  const home = mkdtempSync(join(tmpdir(), "lanebook-read-only-"));
  const cli = join(home, "dist/cli");
  onTestFinished(() => (chmodSync(cli, 0o755), rmSync(home, { recursive: true })));
  for (const part of ["bin", "dist"]) cpSync(project.path(part), join(home, part), { recursive: true });
  chmodSync(home, 0o777);
  chmodSync(cli, 0o555);
  // Root may write anywhere, so it becomes another user.
  const script = 'if (process.getuid() === 0) process.setuid(65534); require("./bin/lanebook.cjs")';
  const start = () =>
    execFileSync(process.execPath, ["-e", script], { cwd: home, env: { HOME: home }, encoding: "utf8" });
  expect([start(), start()]).toEqual(["one\n", "one\n"]);
  expect(readdirSync(cli)).toEqual(["chunk.cjs", "main.cjs"]);
  expect(readdirSync(join(home, ".cache/lanebook"))).toHaveLength(2);
});
