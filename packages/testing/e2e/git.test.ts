import { chmodSync, existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cell, createProject, isAlive, pipeline, shell, until } from "@lanebook/testing";
import { expect, test } from "vitest";

function fanOut(items, options, ...cells) {
  const list = shell("list", `printf '%s\\n' ${items.join(" ")}`);
  const source = pipeline(list, cell("each", `all over=list.lines worktree ${options}`, ...cells));
  return createProject({ "pipeline.md": source, "shared.txt": "base\n" }, { git: true });
}

const worktreeCount = (project) => project.git("worktree", "list").split("\n").length - 1;

test("a runbook branches, commits and pushes, and a second run changes nothing", async () => {
  const source = pipeline(
    { variables: { ticket: "7" } },
    cell("git", 'branch action=branch name="fix/${ticket}" from=main'),
    shell("edit", "echo fixed > fix.txt"),
    cell("git", "commit action=commit", "Fix #${ticket} on ${branch.output.branch}"),
    cell("git", "push action=push"),
    shell('announce if="push.output.changed"', "echo ${push.output.sha}"),
  );
  const project = createProject({ "pipeline.md": source }, { git: true });
  project.git("init", "--bare", "../remote.git");
  project.git("remote", "add", "origin", "../remote.git");
  const { cells } = await project.report("run", "pipeline.md");
  expect(project.git("-C", "../remote.git", "log", "-1", "--format=%H %s", "fix/7")).toBe(
    `${cells.announce.output} Fix #7 on fix/7`,
  );
  expect((await project.report("run", "pipeline.md")).statuses).toMatchObject({
    push: "succeeded",
    announce: "skipped",
  });
});

test("two runs at once both merge all their items into one repository", async () => {
  const project = fanOut(["a", "'b c'", "日本語"], "merge", shell("edit", 'echo "$item" > "$item-$$.txt"'));
  const runs = await Promise.all([1, 2].map(() => project.report("run", "pipeline.md")));
  expect(runs.map(({ report }) => report.status)).toEqual(["succeeded", "succeeded"]);
  expect(readdirSync(project.dir).filter((name) => /-\d+\.txt$/.test(name))).toHaveLength(6);
  expect(project.git("log", "--format=%s")).toContain("all: b c");
  expect([project.git("status", "--porcelain"), worktreeCount(project)]).toEqual(["", 0]);
});

test("after kill -9, a resume has the uncommitted work and repeats no finished cell", async () => {
  const project = createProject({}, { git: true });
  const gate = project.gate("check");
  const each = cell(
    "each",
    "all over=list.lines worktree merge",
    shell("edit", 'echo "$item" >> "$item.txt"'),
    shell("check", gate.script),
  );
  project.write("pipeline.md", pipeline(shell("list", "echo a; echo b"), each));
  const run = project.start(["run", "pipeline.md"]);
  await gate.reached(2);
  await run.kill("SIGKILL");
  expect((await project.lanebook("prune", "--dry-run")).stdout).toContain("uncommitted changes to a.txt");
  gate.release();
  expect((await project.report("resume", "last")).report.status).toBe("succeeded");
  expect([project.read("a.txt"), project.read("b.txt"), worktreeCount(project)]).toEqual(["a\n", "b\n", 0]);
});

test.each(["post-checkout", "pre-commit", "post-commit", "post-merge"])(
  "kill -9 while git runs its %s hook leaves the checkout clean, and a resume finishes",
  async (hook) => {
    const project = fanOut(["a", "b"], "merge", shell("edit", 'echo "$item" >> "$item.txt"'));
    const gate = project.gate(hook);
    chmodSync(project.write(`.git/hooks/${hook}`, `#!/bin/bash -e\n${gate.script}\n`), 0o755);
    const run = project.start(["run", "pipeline.md"]);
    await gate.reached();
    await run.kill("SIGKILL");
    await until(() => !isAlive(gate.pids[0]), "the hook to end");
    expect(project.git("status", "--porcelain")).toBe("");
    gate.release();
    expect((await project.report("resume", "last")).report.status).toBe("succeeded");
    expect([project.read("a.txt"), project.read("b.txt"), worktreeCount(project)]).toEqual(["a\n", "b\n", 0]);
  },
);

test("a conflict fails one item, prune keeps its worktree, and a resume merges it once resolved", async () => {
  const bothOpen = 'touch "../$item.open"; until [ -e ../a.open ] && [ -e ../b.open ]; do sleep 0.02; done';
  const project = fanOut(["a", "b"], "merge", shell("edit", `${bothOpen}; echo "$item" > shared.txt`));
  const { report } = await project.report("run", "pipeline.md");
  const failed = report.cells.filter(({ id, status }) => id === "all.merge" && status === "failed");
  expect(failed).toMatchObject([{ reason: expect.stringContaining("conflicts in shared.txt") }]);
  expect(project.git("status", "--porcelain")).toBe("");

  const [{ folder }] = (await project.lanebook("prune", "--json")).json.worktrees.kept;
  expect(failed[0].reason).toContain(folder);
  expect(() => project.git("-C", folder, "merge", "main")).toThrow();
  writeFileSync(join(folder, "shared.txt"), "both\n");
  project.git("-C", folder, "add", ".");
  expect((await project.report("resume", "last")).report.status).toBe("succeeded");
  expect([project.read("shared.txt"), existsSync(folder)]).toEqual(["both\n", false]);
});

const writeThenVerify = [
  shell("write", 'echo "$item" >> work.txt'),
  shell("verify", 'test -f "$HOME/ok" -a -f work.txt'),
];

test.for([["--stale"], ["--from", "verify"]])(
  "%s finishes a failed item in its worktree, and merges it",
  async (flags) => {
    const project = fanOut(["a"], "merge", ...writeThenVerify);
    expect((await project.report("run", "pipeline.md")).status).toBe(1);
    writeFileSync(join(project.home, "ok"), "");
    expect((await project.report("run", "pipeline.md", "--only", "verify")).status).toBe(0);
    expect(project.exists("work.txt")).toBe(false);
    expect((await project.report("run", "pipeline.md", ...flags)).status).toBe(0);
    expect([project.read("work.txt"), worktreeCount(project)]).toEqual(["a\n", 0]);

    project.write("pipeline.md", project.read("pipeline.md").replace("test -f", "test -e"));
    const again = await project.report("run", "pipeline.md", ...flags);
    expect(again.statuses).toMatchObject({ "all[a]/write": "skipped", "all[a]/verify": "succeeded", all: "succeeded" });
    expect([project.read("work.txt"), worktreeCount(project)]).toEqual(["a\n", 0]);
  },
);

test("an item whose worktree and record were deleted does not pass for merged", async () => {
  const project = fanOut(["a"], "merge", writeThenVerify[0], cell("approval", "ok", "Merge it?"));
  await project.report("run", "pipeline.md");
  rmSync(join(project.store, "worktrees"), { recursive: true });
  const { status, cells } = await project.report("approve", "last", "ok");
  expect([status, cells["all[a]/all.merge"].reason]).toEqual([1, expect.stringContaining("deleted with its work")]);
});

test("--stale commits the changes of cells that it keeps, and asks if it keeps none", async () => {
  const source = pipeline(shell("edit", "echo new > new.txt"), cell("git", "commit action=commit", "Edit"));
  const project = createProject({ "pipeline.md": source }, { git: true });
  project.write("mine.txt", "not for the commit");
  expect((await project.lanebook("run", "pipeline.md", "--stale")).status).toBe(2);
  rmSync(project.path("mine.txt"));
  await project.report("run", "pipeline.md", "--only", "edit");
  expect((await project.report("run", "pipeline.md", "--stale")).statuses.commit).toBe("succeeded");
});

test("a run does not carry on to its commit on a branch that the person has switched to", async () => {
  const source = pipeline(
    cell("git", "branch action=branch name=feature"),
    cell("approval", "ok", "Go?"),
    shell("edit", "echo x > x.txt"),
    cell("git", "commit action=commit", "Add x"),
  );
  const project = createProject({ "pipeline.md": source }, { git: true });
  expect((await project.report("run", "pipeline.md")).status).toBe(3);
  project.git("switch", "main");
  for (const command of [
    ["approve", "last", "ok"],
    ["resume", "last"],
  ]) {
    expect(await project.lanebook(...command)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("now on main"),
    });
  }
  expect((await project.report("reject", "last", "ok")).status).toBe(1);
  expect((await project.lanebook("resume", "last")).stderr).toContain("left the project on feature");
  expect((await project.lanebook("resume", "last", "--branch", "other")).status).toBe(2);
  expect((await project.report("resume", "last", "--branch", "main")).status).toBe(3);
  expect(JSON.parse((await project.report("approve", "last", "ok")).cells.commit.output).branch).toBe("main");
});

test("nor after a crash, on the branch that a script had switched to", async () => {
  const project = createProject({ keep: "" }, { git: true });
  const gate = project.gate("work");
  const commit = cell("git", "commit action=commit", "Add x");
  project.write("pipeline.md", pipeline(shell("own", "git switch -c mine"), shell("work", gate.script), commit));
  const running = project.start(["run", "pipeline.md"]);
  await gate.reached();
  running.kill("SIGKILL");
  await running.done;
  project.git("switch", "main");
  expect((await project.lanebook("resume", "last")).stderr).toContain(
    "left the project on mine, and it is now on main",
  );
});

test("nor when the switch is made while a live run waits for its answer", async () => {
  const source = pipeline(
    cell("git", "branch action=branch name=feature"),
    cell("approval", "ok", "Go?"),
    shell("edit", "echo x > x.txt"),
    cell("git", "commit action=commit", "Add x"),
  );
  const project = createProject({ "pipeline.md": source }, { git: true });
  const terminal = project.terminal(["run", "pipeline.md"]);
  await terminal.waitFor("Go?");
  project.git("switch", "main");
  await project.lanebook("approve", "last", "ok");
  expect((await terminal.done).status).toBe(1);
  expect((await project.report("show", "last")).cells.commit.reason).toContain("switched from feature to main");
  expect(project.git("log", "--all", "--format=%s")).not.toContain("Add x");

  project.git("switch", "feature");
  expect(JSON.parse((await project.report("resume", "last")).cells.commit.output).branch).toBe("feature");
});

test("what an earlier cell left uncommitted is named once, since no worktree has it", async () => {
  const each = cell("each", "all over=list.lines worktree", shell("work", "true"));
  const project = createProject({ keep: "" }, { git: true });
  const { stderr } = await project.run(pipeline(shell("list", "echo x > plan.txt; seq 2"), each));
  expect(stderr.match(/without the uncommitted changes to .*/g)).toEqual([
    "without the uncommitted changes to plan.txt",
  ]);
});
