import { execFileSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createProject, REPOSITORY } from "@lanebook/testing";
import { expect, test } from "vitest";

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
