import { createProject, pipeline, shell } from "@lanebook/testing";
import { expect, test } from "vitest";

const HOSTILE = `it's "quoted" $(touch ran) \`touch ran\` \${HOME} \${text.output} \\n é☃\n\n  * ; second line`;

test("quotes, substitutions and newlines reach a script intact, by every route", async () => {
  const project = createProject({ text: HOSTILE });
  const { cells } = await project.run(
    pipeline(
      { inputs: { given: {} } },
      shell("text", 'cat text; export CARRIED="$(cat text)"'),
      shell("reference", 'printf %s "${text.output}"'),
      shell("heredoc", "cat <<END\n${text.output}\nEND"),
      shell("input", 'printf %s "$given"'),
      shell("export", 'printf %s "$CARRIED"'),
      shell('option env.COPY="${text.output}"', "printenv COPY"),
      shell("stdin stdin=text.output", "import sys\nsys.stdout.buffer.write(sys.stdin.buffer.read())", "python"),
      shell("file", 'cat "${text.file}"'),
    ),
    "--input",
    `given=${HOSTILE}`,
  );
  expect(Object.values(cells).map(({ output }) => output)).toEqual(Array(8).fill(HOSTILE));
  expect(project.exists("ran")).toBe(false);
});

test("1 MB reaches a script intact, and later programs still start", async () => {
  const big = `${HOSTILE}\n`.repeat(12_000).trimEnd();
  const project = createProject({ big });
  const { statuses } = await project.run(
    pipeline(
      shell("big", 'cat big; export BIG="$(cat big)"'),
      shell("reference", 'printf %s "${big.output}" | cmp - big'),
      shell("export", 'printf %s "$BIG" | cmp - big'),
      shell("stdin stdin=big.output", "cmp - big"),
      shell("file", 'cmp "${big.file}" big'),
      shell("unrelated", "test $(env | wc -c) -lt 10000"),
    ),
  );
  expect(Object.values(statuses)).toEqual(Array(6).fill("succeeded"));
});

test("a list is JSON, and a missing field is an error unless it has a fallback", async () => {
  const { cells } = await createProject().run(
    pipeline(
      shell("data", `echo '{"list": [1, "two"]}'`),
      shell("list", 'echo "${data.output.list} ${data.output.other:-none}"'),
      shell("missing", 'echo "${data.output.other}"'),
    ),
  );
  expect(cells.list.output).toBe('[1,"two"] none');
  expect(cells.missing).toMatchObject({ status: "failed", reason: expect.stringContaining("other") });
});

test("an output over 16 MB, or with a NUL byte, is refused as a value and works as a file", async () => {
  const { cells } = await createProject().run(
    pipeline(
      shell("huge", "head -c 17000000 /dev/zero"),
      shell("binary", "printf 'a\\0b\\377'"),
      shell("files", 'wc -c <"${huge.file}"; printf \'a\\0b\\377\' | cmp - "${binary.file}"'),
      shell("too-large needs=files", 'echo "${huge.output}"'),
      shell("nul needs=files", 'echo "${binary.output}"'),
    ),
  );
  expect([cells.files.status, cells.files.output.trim()]).toEqual(["succeeded", "17000000"]);
  expect(cells["too-large"].reason).toMatch(/16 MB.*\.file/);
  expect(cells.nul.reason).toMatch(/NUL.*\.file/);
});

test("stdin carries bytes that are not text", async () => {
  const { cells } = await createProject().run(
    pipeline(shell("pack", "echo hello | gzip"), shell("unpack stdin=pack.output", "gunzip")),
  );
  expect(cells.unpack).toMatchObject({ status: "succeeded", output: "hello" });
});

test("variables have one precedence", async () => {
  const project = createProject({}, { env: { A: "outside", B: "outside", C: "outside" } });
  const { cells } = await project.run(
    pipeline(
      { variables: { B: "variable", C: "variable", D: "variable", E: "variable" } },
      shell("first", "export D=export E=export"),
      shell("second env.E=option", 'echo "$A $B $C $D $E"'),
      shell("third", 'echo "$E"'),
    ),
    "--var",
    "C=flag",
  );
  expect([cells.second.output, cells.third.output]).toEqual(["outside variable flag export option", "export"]);
});

test("stdin gets an output as it was written, with or without a final newline", async () => {
  const { cells } = await createProject().run(
    pipeline(
      shell("bare", "printf abc"),
      shell("line", "echo abc"),
      shell("a stdin=bare.output", "wc -c"),
      shell("b stdin=line.output", "wc -c"),
    ),
  );
  expect([cells.a.output, cells.b.output].map(Number)).toEqual([3, 4]);
});
