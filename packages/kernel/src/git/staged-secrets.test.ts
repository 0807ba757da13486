import { join } from "node:path";
import { expect, test } from "vitest";
import { commitFiles, gitIn, temporaryRepository, writeFiles } from "./testing/repository.ts";

const TOKEN = "tok.[9f8e]*7d6c5b4a";
const KEY = `-----BEGIN PRIVATE KEY-----\r\n${"MIIE".repeat(16)}\r\n-----END PRIVATE KEY-----\r\n`;
const COMMIT = { action: "commit", message: "Work" };

test.each([{}, { "a.txt": "a\n" }])(
  "a commit that adds a secret fails until the file is ignored: %j",
  async (files) => {
    const { project, run, git } = temporaryRepository(files, { TOKEN, KEY, UNUSED: "not in any file" });
    const many = Object.fromEntries(Array.from({ length: 250 }, (_, n) => [`many/${n}`, "x"]));
    writeFiles(project, { ...many, "z/ü *.key": `\0${KEY}`, ".npmrc": `_authToken=${TOKEN}` });
    expect((await run({ ...COMMIT, cwd: "many" })).reason).toEqual({
      code: "git-secret",
      message: "it would commit TOKEN and KEY, in .npmrc, z/ü *.key; take it out, or have git ignore the file",
    });
    expect(git("log", "--all", "--format=%s")).not.toContain("Work");

    writeFiles(project, { ".gitignore": ".npmrc\n*.key\n" });
    expect((await run(COMMIT)).status).toBe("succeeded");
    expect(git("ls-files", ":!many", ":!a.txt")).toBe(".gitignore");
  },
);

test("a secret stops no commit that does not add it", async () => {
  const { project, run, git } = temporaryRepository({ old: TOKEN }, { TOKEN, KEY, SHORT: "postgres" });
  commitFiles(project, { ".gitattributes": "vault filter=scramble\n" });
  git("config", "filter.scramble.clean", "tr a-z b-za");
  writeFiles(project, {
    old: `${TOKEN}\nmore`,
    vault: TOKEN,
    doc: "postgres\n-----BEGIN PRIVATE KEY-----",
    out: TOKEN,
  });
  git("add", "out");
  expect((await run({ ...COMMIT, paths: ["old", "vault", "doc"] })).status).toBe("succeeded");
  expect(git("status", "--porcelain")).toBe("A  out");
});

test("an item that wrote a secret is not merged, and keeps its worktree", async () => {
  const { home, run, git } = temporaryRepository(undefined, { TOKEN });
  const item = { kind: "worktree", item: "all[a]", label: "a" };
  const worktree = (await run({ ...item, action: "open" })).output.text;
  const folder = join(home, "worktrees", worktree);
  writeFiles(folder, { ".npmrc": TOKEN });
  expect((await run({ ...item, action: "merge" })).reason.code).toBe("git-secret");
  expect([git("ls-files"), gitIn(folder, "status", "--porcelain")]).toEqual(["a.txt", "?? .npmrc"]);
});
