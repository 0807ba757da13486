import { mkdirSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { temporaryRepository, writeFiles } from "../git/testing/repository.ts";
import { temporaryFolder } from "../store/testing/temporary.ts";
import { findPipeline } from "./find.ts";
import { listPipelines } from "./list.ts";
import { findProgram } from "./programs.ts";
import { readDocument } from "./read.ts";
import { findProject } from "./root.ts";
import { readSettings, rememberProject, settingsFile, updateSettings } from "./settings.ts";

const CELL = ":::shell\n```bash\ntrue\n```\n:::\n";

function folderWith(files) {
  const folder = temporaryFolder();
  writeFiles(folder, files);
  return folder;
}

describe("the project", () => {
  test("is the git top level, through links, in a worktree and for a file that is not there yet", () => {
    const { root, project, git } = temporaryRepository({ "sub/.claude/pipelines/a.md": CELL });
    mkdirSync(join(project, "sub/.git"));
    symlinkSync(join(project, "sub"), join(root, "link"));
    expect(findProject(join(root, "link/new/x.md"))).toBe(project);
    git("worktree", "add", join(root, "tree"));
    expect(findProject(join(root, "tree/sub"))).toBe(join(root, "tree"));
  });

  test("outside git holds the shared pipelines, or else the document", () => {
    const root = folderWith({ "p/.claude/pipelines/a.md": CELL, "p/docs/b.md": CELL, "loose/c.md": CELL });
    expect(findProject(join(root, "p/docs/b.md"))).toBe(join(root, "p"));
    expect(findProject(join(root, "loose/c.md"))).toBe(join(root, "loose"));
    vi.stubEnv("HOME", join(root, "p"));
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(findProject(join(root, "p/docs/b.md"))).toBe(join(root, "p/docs"));
    expect(findProject(join(root, "p/.claude/pipelines/a.md"))).toBe(join(root, "p"));
  });
});

test("a pipeline is found by path or name, and a slip gets a suggestion", () => {
  const root = folderWith({ ".claude/pipelines/deploy.md": CELL, deploy: "#!/bin/sh", "docs/release.md": CELL });
  const shared = { path: join(root, ".claude/pipelines/deploy.md") };
  expect(findPipeline("deploy", root)).toEqual(shared);
  expect(findPipeline("deploy.md", join(root, "docs"))).toEqual(shared);
  expect(findPipeline("docs/release", root)).toEqual({ path: join(root, "docs/release.md") });
  expect(findPipeline("./deploy.md", root)).toHaveProperty("problems");
  expect(findPipeline("depoly", root).problems[0].fix).toBe("Did you mean deploy?");
  expect(findPipeline("docs/relase.md", root).problems[0].fix).toBe("Did you mean docs/release.md?");
  expect(findPipeline("docs", root).problems[0].message).toContain("is a folder");
});

test("a document is read as it was saved, or refused with the cause", () => {
  const root = folderWith({ "a.md": "\uFEFFé\r\n", "big.md": "" });
  truncateSync(join(root, "big.md"), 10 * 1024 * 1024 + 1);
  writeFileSync(join(root, "wide.md"), "\uFEFFé", "utf16le");
  expect(readDocument(join(root, "a.md"))).toEqual({ source: "\uFEFFé\r\n" });
  expect(["big.md", "wide.md", "none.md", "."].map((name) => readDocument(join(root, name)).problems[0].code)).toEqual([
    "document-too-large",
    "not-utf8",
    "missing-pipeline",
    "unreadable-document",
  ]);
});

test("the list has the files with cells, and leaves out manuals and ignored files", async () => {
  const { project } = temporaryRepository({
    ".gitignore": ".claude\nbuilt\n",
    "a.md": `\uFEFF${CELL}`,
    "gone.md": CELL,
  });
  rmSync(join(project, "gone.md"));
  writeFiles(project, {
    ".claude/pipelines/shared.md": CELL,
    "built/copy.md": CELL,
    "node_modules/x/example.md": CELL,
    "docs/né w.MD": ":::shell\nnever closed",
    "docs/manual.md": `\`\`\`\`markdown\n${CELL}\`\`\`\`\n`,
    "docs/note.md": ":::note\nHello\n:::\n",
  });
  const listed = async () => (await listPipelines(project)).map(({ path }) => path);
  expect(await listed()).toEqual([".claude/pipelines/shared.md", "a.md", "docs/né w.MD"]);
  rmSync(join(project, ".git"), { recursive: true });
  expect(await listed()).toEqual([".claude/pipelines/shared.md", "a.md", "built/copy.md", "docs/né w.MD"]);
});

test("a program is the first executable file of that name", () => {
  const cwd = folderWith({ "a/tool": "text", "b/tool/x": "", "c/tool": "#!/bin/sh" });
  expect(findProgram("tool", { path: "a:b:c", cwd })).toBe(join(cwd, "c/tool"));
  expect(findProgram("c/tool", { path: "", cwd })).toBe(join(cwd, "c/tool"));
  expect(findProgram("tool", { path: "a:b", cwd })).toBeUndefined();
});

describe("settings", () => {
  test("changes made at once all last, and so do keys that we do not know", async () => {
    const home = folderWith({ "settings.json": '\uFEFF{"later": 1, "claude": "c"}' });
    await Promise.all([
      ...["/a", "/b", "/a"].map((project) => rememberProject(home, project)),
      updateSettings(home, { defaultModel: "opus", claude: undefined }),
    ]);
    const { settings } = readSettings(home);
    expect({ ...settings, recentProjects: settings.recentProjects.toSorted() }).toEqual({
      later: 1,
      defaultModel: "opus",
      recentProjects: ["/a", "/b"],
    });
  });

  test.each(["{oops", "[]", '{"retentionDays": "7"}', '{"issueTracker": "javascript:x"}'])(
    "%s is named and not overwritten",
    async (text) => {
      const home = folderWith({ "settings.json": text });
      expect((await rememberProject(home, "/a")).problems[0].message).toContain(settingsFile(home));
      expect(readFileSync(settingsFile(home), "utf8")).toBe(text);
    },
  );
});
