import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { aiProject, REPOSITORY, tool, writeFile } from "@lanebook/testing";
import { describe, expect, test } from "vitest";

const example = (name) => ({
  [`.claude/pipelines/${name}.md`]: readFileSync(join(REPOSITORY, "examples", `${name}.md`), "utf8"),
});

/** Claude Code writes over a file only once it has read it. */
const rewrite = (path, text, answer = "Done.") => [
  { tools: [tool("Read", { file_path: path })] },
  { tools: [writeFile(path, text)] },
  answer,
];

describe.concurrent("the example", () => {
  test("ticket-to-pr gets a revised plan approved, fixes the tests, heeds its review and opens a pull request", async () => {
    await using project = await aiProject(
      {
        "Review this diff": ({ prompt }) => ({
          output: prompt.includes("+Adds.")
            ? { verdict: "accept", note: "Good." }
            : { verdict: "revise", note: "NEEDS_DOCS" },
        }),
        NEEDS_DOCS: [{ tools: [writeFile("NOTES.md", "Adds.\n")] }, "Made sum add, with notes."],
        "Carry out": rewrite("sum.sh", "echo 5\n"),
        "The tests fail": rewrite("sum.sh", "echo 4\n"),
        "Keep it small": "Small plan.",
        "plan the smallest": "Big plan.",
      },
      { ...example("ticket-to-pr"), "sum.sh": "echo 0\n" },
      { git: true },
    );
    project.git("init", "--bare", "../remote.git");
    project.git("remote", "add", "origin", "../remote.git");
    project.git("push", "origin", "main");
    const gh = `#!/bin/sh\n[ "$1" = pr ] && echo "$@" || echo '{"title": "Sum is \\"wrong\\"", "body": "2 + 2"}'\n`;
    chmodSync(project.write("../bin/gh", gh), 0o755);
    project.env.PATH = `${project.path("../bin")}:${project.env.PATH}`;

    const flags = ["--input", "ticket=7", "--var", 'TEST_COMMAND=[ "$(sh sum.sh)" = 4 ]'];
    expect((await project.report("run", "ticket-to-pr", ...flags)).status).toBe(3);
    expect((await project.report("reject", "last", "plan-ok", "--revise", "--note", "Keep it small")).status).toBe(3);
    expect(project.git("branch", "--show-current")).toBe("main");
    const { report } = await project.report("approve", "last", "plan-ok");

    expect(report.status).toBe("succeeded");
    expect(project.api.requests.find(({ key }) => key === "Carry out").prompt).toContain("Small plan.");
    expect(project.git("-C", "../remote.git", "show", "fix/7:sum.sh", "fix/7:NOTES.md")).toBe("echo 4\nAdds.");
    expect(report.cells.at(-1).output).toBe(
      'pr create --base main --title Sum is "wrong" --body Made sum add, with notes.\n\nCloses #7.',
    );
  });

  test("migrate-files projects the cost from a sample, does the rest, and retries only the failure", async () => {
    const names = ["a", "b c", "d", "é"].map((name) => `src/${name}.js`);
    const script = Object.fromEntries(names.map((name) => [`Migrate ${name}`, rewrite(name, "export {};\n")]));
    script["Migrate src/d.js"] = rewrite("src/d.js", "BROKEN\n");
    script["change to src/d.js"] = rewrite("src/d.js", "export {};\n");
    const migration = script["Migrate src/é.js"];
    script["Migrate src/é.js"] = { error: { status: 400 } };
    const files = Object.fromEntries(names.map((name) => [name, "module.exports = {};\n"]));
    await using project = await aiProject(script, { ...example("migrate-files"), ...files }, { git: true });
    const flags = ["--var", "SETUP_COMMAND=true", "--var", "TEST_COMMAND=! grep -r BROKEN src"];

    const sample = await project.lanebook("run", "migrate-files", "--input", "limit=1", ...flags);
    expect(sample.stdout + sample.stderr).toContain("all 4 items would cost about $0.048");
    expect((await project.report("run", "migrate-files", "--input", "limit=100", ...flags)).status).toBe(1);
    script["Migrate src/é.js"] = migration;
    const before = project.api.requests.length;
    expect((await project.report("resume", "last")).status).toBe(0);

    expect(new Set(project.api.requests.slice(before).map(({ key }) => key))).toEqual(new Set(["Migrate src/é.js"]));
    expect(names.map((name) => project.read(name))).toEqual(names.map(() => "export {};\n"));
    expect(project.git("status", "--porcelain")).toBe("");
    expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  });
});
