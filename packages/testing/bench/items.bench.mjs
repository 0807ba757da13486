// An `each` beside the same work written as plain parallel cells. Each item is `echo` in a bash of its own.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { BIN, cleanEnvironment, interleave, printTable, shellCell, targetRows, timeCommand } from "./measure.mjs";

const each = (count) =>
  `${shellCell("{#list}", `seq ${count}`)}\n::::each{over=list.lines}\n\n${shellCell("", 'echo "$item"')}\n::::\n`;
const plain = (count) =>
  `::::parallel\n\n${Array.from({ length: count }, (_, n) => shellCell("", `echo "${n}"`)).join("\n")}\n::::\n`;

export default async function ({ folder, rounds = 3 }) {
  const sources = { "200 items": each(200), "2,000 items": each(2000), "2,000 parallel cells": plain(2000) };
  const contenders = Object.entries(sources).map(([title, source], index) => {
    writeFileSync(join(folder, `${index}.md`), source);
    const place = { cwd: folder, env: cleanEnvironment(folder) };
    return [title, async () => (await timeCommand([process.execPath, BIN, "run", `${index}.md`], place)).ms];
  });
  const ms = await interleave(Object.fromEntries(contenders), rounds);
  printTable([["Work", "Median ms"], ...Object.entries(ms).map(([title, figure]) => [title, figure.toFixed(0)])]);
  printTable([
    ["Ratio", "Measured", "Target", ""],
    ...targetRows("2,000 items ÷ 200", ms["2,000 items"] / ms["200 items"], 11),
    ...targetRows("2,000 items ÷ parallel cells", ms["2,000 items"] / ms["2,000 parallel cells"], 1.2),
  ]);
}
