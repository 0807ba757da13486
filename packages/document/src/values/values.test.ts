import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { parseDuration, parsePipeline, referencesIn } from "../index.ts";
import { cell, container, frontmatter, problems, shell } from "../testing/documents.ts";

const above =
  frontmatter("variables: { ticket: 7 }") + shell("#a", "export TOKEN=1") + shell("#run-tests") + shell("#构建");
const last = (source) => {
  const { byId, diagnostics } = parsePipeline(above + source);
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return [...byId.values()].at(-1);
};

describe("in bash", () => {
  const V = `it's "$(echo run)" \`x\` *`;
  const outputs = { a: V, 构建: "" };
  function run(code) {
    const { script } = last(shell("", code));
    const values = script.variables.map(({ name, reference }) => [name, outputs[reference.id] ?? reference.fallback]);
    const env = { PATH: process.env.PATH, ticket: "7", ...Object.fromEntries(values) };
    return execFileSync("bash", ["-ec", script.code], { env, encoding: "utf8", stdio: "pipe" }).slice(0, -1);
  }

  test.each([
    ['echo "${a.output}"', V],
    ["echo \"'${a.output}'\"", `'${V}'`],
    ["echo '${a.output}' $'\\'${a.output}' \"\\${a.output}\"", "${a.output} '${a.output} ${a.output}"],
    ['# it\'s ${nope.output}\necho a#b $# "${a.output}" # "', `a#b 0 ${V}`],
    ['echo "$(echo \'${a.output}\' "${a.output}")"', `\${a.output} ${V}`],
    ['echo "`echo "${a.output}"`"', V],
    ['echo "$(case x in (x) echo \'${a.output}\';; esac)" "${a.output}"', `\${a.output} ${V}`],
    ["cat <<E\n'${a.output}' # $ticket\nE", `'${V}' # 7`],
    [
      "cat <<'E'; cat <<-F\n${a.output}'\nE\n\t${a.output}\n\tF\necho '${a.output}'",
      `\${a.output}'\n${V}\n\${a.output}`,
    ],
    ["cat <<\\E\n${a.output}\nE", "${a.output}"],
    ["cat <<< \"${a.output}\"; echo $((1 << 2))\necho '${a.output}'", `${V}\n4\n\${a.output}`],
    ['echo "${unset:-${a.output}}" "${unset-x}" {{ a }}', `${V} x {{ a }}`],
    ['echo "${#a.output} ${a.output:0:2} ${a.output%% *}"', `${V.length} it it's`],
    ['echo "${run-tests.output:-no run}|${构建.output:-x}|"', "no run||"],
    ['echo "${run-tests.output:-#$ticket ${a.output}}|${构建.output:-$ticket}|${a.output:-$ticket}"', `#7 ${V}||${V}`],
  ])("%s", (code, expected) => expect(run(code)).toBe(expected));

  test("plain names stay, and are listed", () => {
    const { script, references } = last(
      container("each", 'over="[1]" as=file', shell("", "echo $ticket ${file} $index $item ${file.a[0]} $HOME")),
    );
    expect(script.code).toBe("echo $ticket ${file} $index $item ${__lanebook_1} $HOME\n");
    expect(references.map(({ name, path }) => [name, ...path].join(" "))).toEqual([
      "ticket",
      "file",
      "index",
      "file a 0",
    ]);
  });

  test("`setup` sees the item, which the `each` itself does not", () => {
    const each = parsePipeline(
      above + container("each", 'over=a.lines worktree setup="cd ${item.dir} $index"', shell()),
    ).cells.at(-1);
    expect([each.options.setup.code, each.references.map(({ text }) => text)]).toEqual([
      "cd ${__lanebook_1} $index",
      ["a.lines"],
    ]);
  });

  test("exports are found where a command starts", () => {
    expect(
      last(shell("", 'export A=1 B="x y" C\necho export D=1; if x; then export E=$(f g); fi # export F')).script
        .exported,
    ).toEqual(["A", "B", "C", "E"]);
  });

  test.each([
    ["echo ${run-tets.output}", "unknown-reference ${run-tets.output}"],
    ["rm -r \\ \n  build", "stray-space \\"],
    ["cat <<E\ntext\nE \ndeploy", "stray-space E"],
    ["echo ${a.ouput}", "unknown-reference ${a.ouput}"],
    ["echo ${item.name}", "unknown-reference ${item.name}"],
    ["echo ${a.lines[@]}", "bad-reference ${a.lines[@]}"],
    ["echo '${a.output}'", "unexpanded-reference ${a.output}"],
    ["echo '$ticket'; bash -c 'echo $ticket'", "unexpanded-reference $ticket"],
    ["echo $a.output", "unexpanded-reference $a.output"],
    ['eval "${a.output}"; echo ${a.log}', "evaluated-reference ${a.output}"],
    ["echo $((ticket + ${a.exit}))", "evaluated-reference ticket"],
    ['[[ -n $ticket && "${a.output}" -gt 1 ]]', "evaluated-reference ${a.output}"],
  ])("%s is reported", (code, expected) => expect(problems(above + shell("", code))).toEqual([expected]));
});

test("other interpreters get their code as it is", () => {
  const code = "console.log(`${a.output}`)";
  expect(last(shell("", code, "js"))).toMatchObject({
    script: { interpreter: "js", code: `${code}\n` },
    references: [],
  });
  expect(problems(above + shell("", code, "js"))).toEqual(["unexpanded-reference ${a.output"]);
  expect(last(shell("", "#!/usr/bin/env ruby\nputs 1", "ruby")).script.interpreter).toBe("shebang");
  expect(last(shell("", "#!/usr/bin/env bash\nls")).script.interpreter).toBe("bash");
});

describe("in a prompt", () => {
  test("the text is the source, with its references", () => {
    const { text } = last(
      cell("ai", "", '* _a_ \\$ticket $5 $HOME ${user.name}\r\n$ticket. ${a.output.b[0]["c d"]:-{}}'),
    );
    expect(text).toMatchObject([
      "* _a_ $ticket $5 $HOME ${user.name}\n",
      { to: "name", name: "ticket", path: [] },
      ". ",
      { to: "cell", id: "a", field: "output", path: ["b", 0, "c d"], fallback: "{}" },
    ]);
  });

  test.each([
    ["$tickte", "unexpanded-reference $tickte"],
    ["$TOKEN", "unexpanded-reference $TOKEN"],
    ["${run-tests}", "unexpanded-reference ${run-tests}"],
    ["${ a.output }", "unexpanded-reference ${ a.output"],
    ["${b.output}", "unknown-reference ${b.output}"],
    ["${a.output", "bad-reference ${a.output"],
    ["${a.output:-$ticket}", "bad-reference ${a.output:-$ticket}"],
  ])("%s is reported", (prompt, expected) => expect(problems(above + cell("ai", "", prompt))).toEqual([expected]));
});

describe("expressions", () => {
  const read = (text) => last(shell(`if="${text}"`)).options.if;
  const show = (node) =>
    ({
      literal: () => JSON.stringify(node.value),
      list: () => `[${node.items.map(show)}]`,
      reference: () =>
        [node.reference.id ?? node.reference.name, node.reference.field ?? [], node.reference.path].flat().join("/"),
      not: () => `!${show(node.operand)}`,
      binary: () => `(${show(node.left)} ${node.operator} ${show(node.right)})`,
      contains: () => `contains(${show(node.whole)}, ${show(node.part)})`,
    })[node.type]();

  test.each([
    ["ticket || !a.exit == 0 && 构建.lines.length>-1.5", "(ticket || ((!a/exit == 0) && (构建/lines/length > -1.5)))"],
    ["(true || null) && run-tests.note === 'it\\'s'", '((true || null) && (run-tests/note == "it\'s"))'],
    ["contains(['a', $ticket,], ${a.output.b[1]})", 'contains(["a",ticket], a/output/b/1)'],
  ])("%s", (text, expected) => expect(show(read(text))).toBe(expected));

  test("their references can be listed", () => {
    expect(referencesIn(read("contains([a.log], ticket) && !a.exit")).map(({ text }) => text)).toEqual([
      "a.log",
      "ticket",
      "a.exit",
    ]);
  });

  test.each([
    ["ticket = 1", "bad-expression ="],
    ["ticket + 1", "bad-expression +"],
    ["ticket and true", "bad-expression and"],
    ["(ticket", "bad-expression"],
    ["process.exit(1)", "bad-expression process.exit"],
    ["'$ticket' == '7'", "bad-expression '$ticket'"],
    ["a.status == 'success'", "bad-expression a.status"],
    ["a.status == succeeded", "unknown-reference succeeded"],
    ["iteration > 1", "unknown-reference iteration"],
  ])("%s is refused", (text, expected) => expect(problems(above + shell(`if="${text}"`))).toEqual([expected]));
});

test("durations", () => {
  expect(["90", "1.5s", "250ms", "1h 30m", "10M"].map(parseDuration)).toEqual([90_000, 1500, 250, 5_400_000, 600_000]);
  expect(["", "-1", "5 minutes", "1d", "1m30"].map(parseDuration)).toEqual(Array(5).fill(undefined));
});
