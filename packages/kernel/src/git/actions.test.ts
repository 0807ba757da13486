import { existsSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { once } from "node:events";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { commitFiles, gitIn, temporaryRepository, writeFiles } from "./testing/repository.ts";

function output(outcome) {
  expect(outcome).toMatchObject({ status: "succeeded", output: { json: true } });
  return JSON.parse(outcome.output.text);
}

async function onlyOnce(repo, task) {
  const first = output(await repo.run(task));
  expect(first).toEqual({
    branch: repo.git("branch", "--show-current"),
    sha: repo.git("rev-parse", "HEAD"),
    changed: true,
  });
  expect(output(await repo.run(task))).toEqual({ ...first, changed: false });
}

function withRemote() {
  const repo = temporaryRepository();
  const [bare, colleague] = [join(repo.root, "remote.git"), join(repo.root, "colleague")];
  gitIn(repo.root, "init", "--bare", bare);
  repo.git("remote", "add", "origin", bare);
  repo.git("push", "-u", "origin", "main");
  gitIn(repo.root, "clone", bare, colleague);
  const publish = (files, branch = "main") => {
    const sha = commitFiles(colleague, files);
    gitIn(colleague, "push", "origin", `HEAD:${branch}`);
    return sha;
  };
  return { ...repo, bare, publish };
}

function diverged(theirs) {
  const repo = temporaryRepository();
  repo.git("switch", "-c", "topic");
  commitFiles(repo.project, theirs);
  repo.git("switch", "main");
  return { ...repo, head: commitFiles(repo.project, { "a.txt": "ours\n" }) };
}

describe("branch", () => {
  test("is made once, and keeps its commits when it is asked for again", async () => {
    const repo = temporaryRepository();
    const task = { action: "branch", name: "fix/7", from: "main" };
    await onlyOnce(repo, task);
    const sha = commitFiles(repo.project, { b: "b" });
    repo.git("switch", "main");
    expect(output(await repo.run(task))).toEqual({ branch: "fix/7", sha, changed: true });
  });

  test("starts from a branch that only the remote has, and is pushed under its own name", async () => {
    const repo = withRemote();
    const sha = repo.publish({ b: "b" }, "develop");
    repo.git("fetch");
    expect(output(await repo.run({ action: "branch", name: "fix", from: "develop" })).sha).toBe(sha);
    commitFiles(repo.project, { c: "c" });
    await onlyOnce(repo, { action: "push" });
    expect(gitIn(repo.bare, "rev-parse", "develop")).toBe(sha);
    expect(repo.git("rev-parse", "--abbrev-ref", "@{upstream}")).toBe("origin/fix");
    expect(output(await repo.run({ action: "branch", name: "develop" })).sha).toBe(sha);
  });

  test("works before the first commit", async () => {
    const repo = temporaryRepository({});
    expect(output(await repo.run({ action: "branch", name: "first" }))).toEqual({
      branch: "first",
      sha: null,
      changed: true,
    });
    writeFiles(repo.project, { a: "a" });
    await onlyOnce(repo, { action: "commit", message: "Start", paths: ["a"] });
  });
});

describe("commit", () => {
  test("takes all that is not ignored, with the message as it was given", async () => {
    const repo = temporaryRepository({ ".gitignore": "secret\n", "sub/old": "" });
    repo.git("config", "commit.cleanup", "strip");
    writeFiles(repo.project, { "né w": "n", secret: "s" });
    const message = `--amend "$(touch x)"\n\n#12 ${"long ".repeat(40_000)}end`;
    await onlyOnce(repo, { action: "commit", message, cwd: "sub" });
    expect(repo.git("log", "-1", "--format=%B")).toBe(message);
    expect(repo.git("status", "--porcelain", "--ignored")).toBe("!! secret");
  });

  test("with paths, takes those alone, even if they were deleted or look like options", async () => {
    const repo = temporaryRepository({ gone: "g", same: "s", "src/x": "x" });
    writeFiles(repo.project, { "-n": "n", staged: "s", "src/new/y": "y", "src/z.log": "z" });
    repo.git("add", "staged");
    rmSync(join(repo.project, "gone"));
    await onlyOnce(repo, {
      action: "commit",
      message: "m",
      paths: ["-n", "gone", "same", "src/new/y", "src", ":!*.log"],
    });
    expect(repo.git("status", "--porcelain")).toBe("A  staged\n?? src/z.log");
    expect((await repo.run({ action: "commit", message: "m", paths: ["typo"] })).reason.message).toContain("typo");
    expect((await repo.run({ action: "commit", message: "m", paths: ["src/new/*.ts"] })).reason.code).toBe(
      "git-no-path",
    );
  });

  test("takes a file in a new folder", async () => {
    const repo = temporaryRepository();
    writeFiles(repo.project, { "new/deep/a.ts": "a", "new/b.ts": "b", "new/c.md": "c" });
    await onlyOnce(repo, { action: "commit", message: "m", paths: ["new/deep/a.ts", "new/*.md"] });
    expect(repo.git("status", "--porcelain")).toBe("?? new/b.ts");
  });

  test("a hook's output is logged, and its refusal fails the cell", async () => {
    const repo = temporaryRepository();
    writeFiles(repo.project, {
      b: "b",
      ".git/hooks/pre-commit": "#!/bin/sh\necho one\necho lint failed >/dev/stderr\nexit 1",
    });
    expect((await repo.run({ action: "commit", message: "m" })).reason.message).toBe("git commit failed: lint failed");
    expect(repo.seen.log).toBe("one\nlint failed\n");
  });

  test("conflict markers are not committed", async () => {
    const repo = diverged({ "a.txt": "theirs\n" });
    expect(() => repo.git("merge", "topic")).toThrow();
    expect((await repo.run({ action: "commit", message: "m" })).reason.code).toBe("git-conflict");
    expect((await repo.run({ action: "merge", from: "topic" })).reason.code).toBe("git-in-progress");
    expect(repo.git("status", "--porcelain")).toBe("UU a.txt");
  });

  test("a missing identity is named", async () => {
    const repo = temporaryRepository();
    repo.git("config", "--global", "--unset", "user.email");
    writeFiles(repo.project, { b: "b" });
    expect((await repo.run({ action: "commit", message: "m" })).reason.code).toBe("git-no-identity");
  });

  test("waits for a lock that another git holds for a moment", async () => {
    const repo = temporaryRepository();
    writeFiles(repo.project, { b: "b", ".git/index.lock": "" });
    const outcome = repo.run({ action: "commit", message: "m" });
    await vi.waitUntil(() => repo.seen.log.includes("index.lock"), { timeout: 30_000, interval: 5 });
    rmSync(join(repo.project, ".git/index.lock"));
    expect(output(await outcome).changed).toBe(true);
  });
});

describe("merge", () => {
  test("merges once, into the current branch or the one named", async () => {
    const repo = diverged({ b: "b" });
    await onlyOnce(repo, { action: "merge", from: "topic" });
    await onlyOnce(repo, { action: "merge", from: "main", name: "topic" });
    expect(repo.git("log", "-1", "--format=%s", "topic")).toBe("Merge topic");
  });

  test("a conflict is aborted and named, and other changes stay", async () => {
    const repo = diverged({ "a.txt": "theirs\n" });
    writeFiles(repo.project, { notes: "mine" });
    expect((await repo.run({ action: "merge", from: "topic" })).reason.message).toBe(
      "merging topic conflicts in a.txt; it was aborted",
    );
    expect(repo.git("status", "--porcelain")).toBe("?? notes");
  });

  test("the user's staged and unstaged changes survive a merge that git refuses", async () => {
    const repo = diverged({ "a.txt": "theirs\n" });
    writeFiles(repo.project, { "a.txt": "edited\n" });
    expect((await repo.run({ action: "merge", from: "topic" })).reason).toMatchObject({
      code: "git-dirty",
      message: expect.stringContaining("a.txt"),
    });
    repo.git("add", "a.txt");
    expect((await repo.run({ action: "merge", from: "topic" })).reason.code).toBe("git-dirty");
    expect(repo.git("status", "--porcelain")).toBe("M  a.txt");
  });

  test("a cancel ends git's hook and undoes the merge", async () => {
    const repo = diverged({ b: "b" });
    writeFiles(repo.project, {
      ".git/hooks/pre-merge-commit": "#!/bin/sh\ntrap 'touch ../ended; exit 1' TERM\necho hooked\nsleep 100 & wait",
    });
    const cancel = new AbortController();
    const outcome = repo.run({ action: "merge", from: "topic" }, cancel.signal);
    await vi.waitUntil(() => repo.seen.log.includes("hooked"), 30_000);
    cancel.abort();
    expect(await outcome).toEqual({ status: "stopped" });
    expect(existsSync(join(repo.root, "ended"))).toBe(true);
    expect([repo.git("status", "--porcelain"), repo.git("rev-parse", "HEAD")]).toEqual(["", repo.head]);
  });
});

describe("remotes", () => {
  test("a push that is behind says so, and works after a pull", async () => {
    const repo = withRemote();
    repo.publish({ b: "b" });
    commitFiles(repo.project, { c: "c" });
    expect((await repo.run({ action: "push" })).reason.code).toBe("git-rejected");
    await onlyOnce(repo, { action: "pull" });
    await onlyOnce(repo, { action: "push" });
    expect(gitIn(repo.bare, "rev-parse", "main")).toBe(repo.git("rev-parse", "HEAD"));
  });

  test.each(["false", "true"])("a pull that conflicts is undone, with pull.rebase=%s", async (rebase) => {
    const repo = withRemote();
    repo.git("config", "pull.rebase", rebase);
    repo.publish({ "a.txt": "theirs\n" });
    const head = commitFiles(repo.project, { "a.txt": "ours\n" });
    expect((await repo.run({ action: "pull" })).reason.message).toContain("conflicts in a.txt");
    expect([repo.git("rev-parse", "HEAD"), repo.git("branch", "--show-current")]).toEqual([head, "main"]);
    expect(readFileSync(join(repo.project, "a.txt"), "utf8")).toBe("ours\n");
  });

  test("a tag is made once, pushed by name and never moved", async () => {
    const repo = withRemote();
    await onlyOnce(repo, { action: "tag", name: "v1", message: "# One" });
    await onlyOnce(repo, { action: "push", name: "v1" });
    expect(gitIn(repo.bare, "tag", "-n")).toMatch(/^v1 +# One$/);
    commitFiles(repo.project, { b: "b" });
    expect((await repo.run({ action: "tag", name: "v1" })).reason.code).toBe("git-tag-exists");
  });

  test("a remote that wants a password fails instead of asking", async () => {
    const repo = temporaryRepository();
    const server = createServer((_, response) => response.writeHead(401, { "WWW-Authenticate": "Basic" }).end());
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    expect((await repo.run({ action: "push" })).reason.code).toBe("git-no-remote");
    repo.git("remote", "add", "origin", `http://127.0.0.1:${server.address().port}/r.git`);
    expect((await repo.run({ action: "push", env: { no_proxy: "*" } })).reason.code).toBe("git-credentials");
  });
});

test("a value never becomes an option", async () => {
  const repo = withRemote();
  const before = repo.git("for-each-ref");
  for (const task of [
    { action: "branch", name: "--orphan" },
    { action: "branch", name: "two words" },
    { action: "branch", name: "a\0b" },
    { action: "branch", name: "x", from: "--detach" },
    { action: "merge", from: "--abort" },
    { action: "tag", name: "-d" },
    { action: "push", name: "+main" },
    { action: "push", name: ":main" },
    { action: "push", remote: "--mirror" },
    { action: "pull", from: "--all" },
    { action: "commit", message: " " },
  ]) {
    expect((await repo.run(task)).reason.code).toMatch(/^git-(bad-value|no-remote)$/);
  }
  expect(repo.git("for-each-ref")).toBe(before);
});

test("a folder outside git is named", async () => {
  const repo = temporaryRepository({});
  expect((await repo.run({ action: "push", cwd: "../home" })).reason.message).toContain(
    `${repo.home} is not in a git repository`,
  );
});
