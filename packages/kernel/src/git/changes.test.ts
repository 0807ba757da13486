import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { uncommittedChanges, workingTreeDiff } from "./changes.ts";
import { temporaryRepository, writeFiles } from "./testing/repository.ts";

test("uncommitted changes include new files, whatever the configuration, but not the pipeline", async () => {
  const { project, home, git } = temporaryRepository();
  git("config", "status.showUntrackedFiles", "no");
  writeFiles(project, { "a.txt": "b", "new/é b": "", "new/p.md": "" });
  expect(await uncommittedChanges(project, [join(project, "new/p.md")])).toEqual(["a.txt", "new/é b"]);
  expect(await uncommittedChanges(home)).toEqual([]);
});

test("the diff has staged, unstaged and new files, and leaves the index alone", async () => {
  const { project, git } = temporaryRepository({ "a.txt": "a\n", ".gitignore": "ignored\n" });
  expect(await workingTreeDiff(project)).toBe("");
  writeFiles(project, { "a.txt": "edited\n", staged: "staged\n", "sub/né": "new\n", ignored: "ignored\n" });
  git("add", "staged");
  const index = readFileSync(join(project, ".git/index"));
  const diff = await workingTreeDiff(join(project, "sub"));
  expect(diff.match(/^\+\w+/gm)).toEqual(["+edited", "+staged", "+new"]);
  expect(diff).toContain("+++ b/sub/né");
  expect(readFileSync(join(project, ".git/index")).equals(index)).toBe(true);
});

test("a long diff is cut at a line and says so, before the first commit too", async () => {
  const { project, home } = temporaryRepository({});
  writeFiles(project, { big: "line\n".repeat(100_000) });
  const diff = await workingTreeDiff(project, 1000);
  expect(diff.length).toBeLessThan(1100);
  expect(diff).toMatch(/\+line\n\[The diff is cut here\. In all: 1 file changed, 100000 insertions/);
  expect(await workingTreeDiff(home)).toContain("not in a git repository");
});
