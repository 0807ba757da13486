import { execFile } from "node:child_process";
import { BIN, cell, createProject, pipeline, shell } from "@lanebook/testing";
import { expect, test } from "vitest";

const HEAP_MB = 256;
/** Processor time, which a busy machine does not stretch. */
const CPU_SECONDS = 10;

const nested = (depth) => (depth === 0 ? shell("inner", "touch ran") : cell("group", `g${depth}`, nested(depth - 1)));
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join("\n");

test.each([
  ["a document over 10 MB", () => pipeline(shell("a", "touch ran"), "prose ".repeat(2_000_000)), 2, /10 MB/],
  ["20,001 cells", () => times(20_001, (n) => shell(`c${n}`, "touch ran")), 2, /20,?000/],
  ["nesting 17 deep", () => nested(17), 2, /16/],
  [
    "10,001 items",
    () => pipeline(shell("list", "seq 10001"), cell("each", "all over=list.lines", shell("a", "touch ran"))),
    1,
    /10,?000/,
  ],
  [
    "a reference over 16 MB",
    () => pipeline(shell("big", "head -c 17000000 /dev/zero | tr '\\0' x"), shell("a", 'touch ran; : "${big.output}"')),
    1,
    /16 MB/,
  ],
])(`%s is refused by name, within ${HEAP_MB} MB and ${CPU_SECONDS} s`, async (_, source, status, limit) => {
  const project = createProject({ "p.md": source() });
  const command = [process.execPath, `--max-old-space-size=${HEAP_MB}`, BIN, "run", "p.md", "--json"];
  const script = `ulimit -t ${CPU_SECONDS}; exec "$@" 2>/dev/null`;
  const [error, stdout] = await new Promise<any[]>((resolve) =>
    execFile("bash", ["-c", script, "bash", ...command], { cwd: project.dir, env: project.env }, (...ended) =>
      resolve(ended),
    ),
  );
  const { problems, reason = problems[0].message } = JSON.parse(stdout);
  expect([error.code, reason, project.exists("ran")]).toEqual([status, expect.stringMatching(limit), false]);
});
