import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startRun } from "../../store/testing/recorded-run.ts";
import { temporaryStore } from "../../store/testing/temporary.ts";
import { commitFiles, gitIn, temporaryRepository, writeFiles } from "../testing/repository.ts";
import { worktreeFolder } from "../worktree-names.ts";
import { pruneWorktrees } from "./prune.ts";
import { readRecord, worktreeName, writeRecord } from "./records.ts";

function fanOut(files?) {
  const repo = temporaryRepository(files);
  const step = (action, label, more?) => repo.run({ kind: "worktree", action, item: `each[${label}]`, label, ...more });
  const open = async (label, changes = {}, more?) => {
    const outcome = await step("open", label, more);
    expect(outcome).toMatchObject({ status: "succeeded" });
    const folder = worktreeFolder(repo.home, outcome.output.text);
    writeFiles(folder, changes);
    return folder;
  };
  const expectTidy = () => {
    expect([repo.git("status", "--porcelain"), repo.git("branch", "--list", "lanebook*")]).toEqual(["", ""]);
    expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
    expect(readdirSync(join(repo.home, "worktrees"))).toEqual([]);
  };
  return { ...repo, step, open, expectTidy };
}

test("30 items, 8 at once, all merge with no lock error", async () => {
  const repo = fanOut();
  const items = Array.from({ length: 30 }, (_, n) => `item ${n}`);
  const queue = [...items];
  await Promise.all(
    Array.from({ length: 8 }, async () => {
      for (let item; (item = queue.shift());) {
        await repo.open(item, { [item]: item });
        expect(await repo.step("merge", item)).toEqual({ status: "succeeded" });
      }
    }),
  );
  expect(repo.git("ls-files").split("\n")).toEqual(["a.txt", ...items].sort());
  expect(repo.seen.log).not.toContain(".lock");
  repo.expectTidy();
});

test("any text gives a valid and distinct branch", () => {
  const repo = fanOut({});
  const labels = [
    "a b",
    "a/b",
    "A B",
    "../..",
    "",
    "-x",
    "x.lock",
    "@{u}",
    `it's "so"\n\0`,
    "日本語",
    "𠮷".repeat(500),
  ];
  const names = labels.map((label) => worktreeName("r1", `each[${label}]`, label));
  for (const name of names) {
    repo.git("check-ref-format", `refs/heads/${name}`);
    expect(Buffer.byteLength(name)).toBeLessThan(200);
  }
  expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(labels.length);
  expect(names.at(-2)).toMatch(/^r1\/日本語-/);
});

test("a conflict fails one item, leaves the checkout clean, and merges once it is resolved", async () => {
  const repo = fanOut();
  await repo.open("一", { "a.txt": "one\n" });
  const two = await repo.open("two", { "a.txt": "two\n" });
  await repo.step("merge", "一");
  expect((await repo.step("merge", "two")).reason).toMatchObject({
    code: "git-conflict",
    message: expect.stringContaining("a.txt"),
  });
  expect(repo.git("status", "--porcelain")).toBe("");
  expect((await repo.step("close", "two")).note).toBe(`kept ${two}, which holds 1 unmerged commit`);

  expect(() => gitIn(two, "merge", "main")).toThrow();
  expect((await repo.step("merge", "two")).reason.code).toBe("git-conflict");
  writeFiles(two, { "a.txt": "both\n" });
  gitIn(two, "add", "a.txt");
  expect(await repo.step("merge", "two")).toEqual({ status: "succeeded" });
  const head = repo.git("rev-parse", "HEAD");
  expect(await repo.step("merge", "two")).toEqual({ status: "succeeded" });
  expect([repo.git("rev-parse", "HEAD"), repo.git("show", "HEAD:a.txt")]).toEqual([head, "both"]);
  repo.expectTidy();
});

test("opening again finds the work, and finishes a step that was cut short", async () => {
  const repo = fanOut();
  const folder = await repo.open("x", { draft: "work" });
  expect((await repo.step("open", "x")).note).toBe("reused");
  expect(readFileSync(join(folder, "draft"), "utf8")).toBe("work");

  for (const state of ["creating", "removing"]) {
    await writeRecord(repo.home, { ...readRecord(repo.home, "r1", "each[x]"), state });
    repo.git("worktree", "lock", "--reason=initializing", folder);
    for (const file of ["a.txt", ".git"]) rmSync(join(folder, file));
    expect(await repo.step("open", "x")).toMatchObject({ status: "succeeded", note: undefined });
    expect(gitIn(folder, "status", "--porcelain")).toBe("");
  }
});

test("a worktree that somebody deleted fails its item, unless its work had been committed for the merge", async () => {
  const repo = fanOut();
  rmSync(await repo.open("draft", { draft: "work" }), { recursive: true });
  expect((await repo.step("open", "draft")).reason.code).toBe("worktree-lost");

  const folder = await repo.open("done", { "a.txt": "item\n" });
  commitFiles(repo.project, { "a.txt": "main\n" });
  expect((await repo.step("merge", "done")).reason.code).toBe("git-conflict");
  repo.git("worktree", "remove", folder);
  expect(readFileSync(join(await repo.open("done"), "a.txt"), "utf8")).toBe("item\n");
});

test("an item merges only into the branch that it started from, and never over the user's edits", async () => {
  const repo = fanOut();
  await repo.open("x", { "a.txt": "item\n" });
  repo.git("switch", "-c", "other");
  expect((await repo.step("merge", "x")).reason.code).toBe("git-branch-changed");
  repo.git("switch", "main");
  writeFiles(repo.project, { "a.txt": "mine\n" });
  expect((await repo.step("merge", "x")).reason.code).toBe("git-dirty");
  expect(readFileSync(join(repo.project, "a.txt"), "utf8")).toBe("mine\n");
});

test("worktrees nest, and work from a detached HEAD", async () => {
  const repo = fanOut();
  repo.git("switch", "--detach");
  const worktree = (await repo.step("open", "outer")).output.text;
  await repo.open("inner", { b: "b" }, { worktree });
  await repo.step("merge", "inner", { worktree });
  expect(existsSync(join(repo.project, "b"))).toBe(false);
  await repo.step("merge", "outer");
  expect(repo.git("ls-files")).toBe("a.txt\nb");
  repo.expectTidy();
});

test("prune lists the worktrees that hold work, and clears the rest", async () => {
  const repo = fanOut({ ".gitignore": "built\n" });
  const store = temporaryStore(repo.home);
  const clean = await repo.open("clean", { built: "" });
  await repo.open("dirty", { draft: "" });
  commitFiles(await repo.open("committed"), { b: "b" });
  const detached = await repo.open("detached");
  gitIn(detached, "switch", "--detach");
  commitFiles(detached, { c: "c" });
  const nested = await repo.open("nested");
  gitIn(nested, "init", "inner");
  commitFiles(join(nested, "inner"), { d: "d" });
  await repo.step("merge", "nested");

  const run = startRun(store, { id: "r1" });
  expect(await pruneWorktrees(store)).toEqual({ removed: [], kept: [] });
  run.end("failed");
  const planned = await pruneWorktrees(store, { dryRun: true });
  expect(existsSync(clean)).toBe(true);
  expect(await pruneWorktrees(store)).toEqual(planned);
  expect(planned.removed).toMatchObject([{ folder: clean }]);
  expect(Object.fromEntries(planned.kept.map(({ label, holds }) => [label, holds]))).toEqual({
    dirty: "uncommitted changes to draft",
    committed: "1 unmerged commit",
    detached: "1 unmerged commit",
    nested: "commits of the repository in inner",
  });
  expect(existsSync(clean)).toBe(false);

  rmSync(repo.project, { recursive: true });
  expect((await pruneWorktrees(store)).kept).toHaveLength(4);
});
