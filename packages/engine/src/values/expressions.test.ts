import { expect, test } from "vitest";
import { run } from "../testing/rig.ts";

function outcome(output, condition) {
  const rig = run(`shell a\nshell b if="${condition}"`).finish("a", output).finishAll();
  return { succeeded: true, skipped: false }[rig.statuses.b] ?? rig.reason("b");
}

test.each([
  ["10", "a.output > 9", true],
  ["   7", "a.output == 7", true],
  ["1.10", "a.output == '1.1'", false],
  ["false", "a.output", false],
  ["0", "!a.output", true],
  ["true", "a.output == true", true],
  ["x\r\ny\r", "a.lines == ['x', 'y']", true],
  ["x\n\ny", "a.lines.length == 2 && contains(a.lines, 'y')", true],
  ["xyz", "contains(a.output, 'y') && a.output.length == 3", true],
  ['["xyz"]', "contains(a.output, 'y')", false],
  ['{"n": [1, {"ok": true}]}', "a.output.n[1].ok", true],
  ['```json\r\n{"ok": true}\r\n```', "a.output.ok", true],
  ['{"id": 12345678901234567891}', "a.output.id == '12345678901234567891'", true],
  ['{"id": 12345678901234567891}', "a.output.id == '12345678901234567892'", false],
  ["{}", "a.status == 'failed' && a.output.gone", false],
  ["{}", "a.output.constructor", expect.stringContaining("nothing is at that path")],
  ["many", "a.output > 3", expect.stringContaining("is not a number")],
])("with output %j, %s is %j", (output, condition, expected) => {
  expect(outcome(output, condition)).toEqual(expected);
});
