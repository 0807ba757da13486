import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parsePipeline } from "@lanebook/document";
import { BIN, createProject, REPOSITORY, shell } from "@lanebook/testing";
import { expect, test } from "vitest";
import { COMMANDS } from "../../cli/src/table.ts";

const PAGES = [
  "README.md",
  ...readdirSync(join(REPOSITORY, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(join(REPOSITORY, page), "utf8");
const FENCE = /^(`{3,})(\w*)\n([^]*?)\n\1$/gm;
const fencesIn = (page) => [...read(page).matchAll(FENCE)].map(([, , language, text]) => ({ language, text }));

test("the tutorial works as written", () => {
  const project = createProject();
  let printed = "";
  for (const { language, text } of fencesIn("docs/tutorial.md")) {
    if (language === "markdown") appendFileSync(project.path("notes.md"), `${text}\n\n`);
    for (const line of language === "sh" ? text.split("\n") : []) {
      const script = `lanebook() { "$NODE" "$BIN" "$@"; }\n${line}`;
      const { status, stdout, stderr } = spawnSync("bash", ["--norc", "-c", script], {
        cwd: project.dir,
        env: { ...project.env, NODE: process.execPath, BIN },
        encoding: "utf8",
      });
      expect(status, `${line}\n${stdout}${stderr}`).toBe(Number(/# exits with (\d)/.exec(line)?.[1] ?? 0));
      printed += stdout;
    }
  }
  expect(project.read("site/1.3.0.md").trim().split("\n")).toHaveLength(3);
  expect(printed).toMatch(/Telling team about 1\.4\.0[^]*Telling everyone about 1\.5\.0/);
});

test.each(PAGES.filter((page) => page !== "docs/tutorial.md"))(
  "every pipeline and frontmatter in %s is free of errors",
  (page) => {
    const sources = fencesIn(page).flatMap(({ language, text }) => {
      if (language === "yaml" && /^(inputs|variables|secrets|defaults|budget|triggers):/m.test(text))
        return `---\n${text}\n---\n\n${shell("a", "true")}`;
      return language === "markdown" && /^::/m.test(text) ? text : [];
    });
    const errors = sources.flatMap((source) =>
      parsePipeline(source).diagnostics.filter(({ severity }) => severity === "error"),
    );
    expect(errors.map(({ message }) => message)).toEqual([]);
  },
);

test("every command in the manual's examples exists, with its flags", () => {
  const lines = PAGES.flatMap(fencesIn).flatMap(({ language, text }) => (language === "sh" ? text.split("\n") : []));
  const calls = lines.flatMap((line) => /^lanebook ([a-z]+)(?: ([^#]*)|$)/.exec(line.trim())?.slice(1).join(" ") ?? []);
  expect(calls.length).toBeGreaterThan(20);
  for (const call of calls) {
    const command = COMMANDS.find(({ usage }) => usage.split(" ")[0] === call.split(" ")[0]);
    const known = command?.flags?.flatMap(({ flag }) => flag.match(/--[\w-]+/)) ?? [];
    expect(
      [command !== undefined, (call.match(/(?<= )--[\w-]+/g) ?? []).filter((flag) => !known.includes(flag))],
      call,
    ).toEqual([true, []]);
  }
});

test("every link leads to a file and a heading that exist, and the README lists every page", () => {
  const anchorsOf = (page) =>
    [
      ...read(page)
        .replaceAll(FENCE, "")
        .matchAll(/^#+ (.*)/gm),
    ].map(([, title]) =>
      title
        .toLowerCase()
        .replaceAll(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    [
      ...read(page)
        .replaceAll(FENCE, "")
        .replaceAll(/`[^`\n]*`/g, "")
        .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
    ].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(REPOSITORY, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});
