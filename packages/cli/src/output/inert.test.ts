import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { inert, settledLines } from "./inert.ts";
import { commandLine } from "./paths.ts";

test("control characters in a question are shown, so nothing hides behind them", () => {
  expect(inert("rm -rf x\r\x1b[2Kls\u202e \x1b[31mred\x1b[0m\r\n")).toBe("rm -rf x␍␛[2Kls\\u202e red\n");
});

test("output keeps its colours if wanted, and the last state of a progress bar", () => {
  const output = "\x1b]0;title\x07\x1b[2J\x1b[31mred\x9b\n10%\r100%\r\n\x1b";
  expect(settledLines(output, true)).toBe("\x1b[31mred\x1b[0m\n100%\n");
  expect(settledLines(output, false)).toBe("red\n100%\n");
});

test("a printed command gives the shell back the same words", () => {
  const words = ["each[a b.ts]/fix", "it's", "green#2/test", "$(date)", "a\n\x1bé", ""];
  const script = `lanebook() { printf '%s\\0' "$@"; }; ${commandLine(...words)}`;
  expect(execFileSync("bash", ["-c", script], { encoding: "utf8" }).split("\0").slice(0, -1)).toEqual(words);
});
