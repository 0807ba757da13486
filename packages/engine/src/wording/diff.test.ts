import { expect, test } from "vitest";
import { splitDiff } from "./diff.ts";

test("files are told apart, whatever their names and lines look like", () => {
  const diff = [
    "diff --git a/a b/c.sql b/a b/c.sql\nindex 1..2 100644\n--- a/a b/c.sql\n+++ b/a b/c.sql\n@@ -1 +1,2 @@",
    "--- a comment\n+diff --git a/x b/x\n+[list]",
    "diff --git a/old.png b/new.png\nsimilarity index 100%\nrename from old.png\nrename to new.png\n",
  ].join("\n");
  expect(splitDiff(diff)).toMatchObject({
    files: [
      { path: "a b/c.sql", added: 2, removed: 1, remarks: [] },
      { path: "new.png", lines: [], remarks: ["rename from old.png", "rename to new.png"] },
    ],
    note: undefined,
  });
});

test("a diff that was cut or could not be made says so, apart from its files", () => {
  expect(splitDiff("[No diff: not a repository]\n")).toEqual({ files: [], note: "No diff: not a repository" });
  expect(splitDiff("diff --git a/a b/a\n@@ -0,0 +1 @@\n+a\n[The diff is cut here]\n")).toMatchObject({
    files: [{ lines: ["@@ -0,0 +1 @@", "+a"] }],
    note: "The diff is cut here",
  });
  expect(splitDiff("")).toEqual({ files: [] });
});
