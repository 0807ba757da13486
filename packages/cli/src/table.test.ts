import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { COMMANDS } from "./table.ts";

const manual = readFileSync(new URL("../../../docs/commands.md", import.meta.url), "utf8");
const sections = new Map(manual.split(/^## /m).map((text) => [/^`lanebook (\w+)/.exec(text)?.[1], text]));
const nameOf = ({ usage }) => usage.split(" ")[0];
const longFlags = (text) => text.match(/--[a-z][a-z-]*/g) ?? [];

test("the manual has a section for each command, and for no other", () => {
  expect([...sections.keys()].filter(Boolean).sort()).toEqual(COMMANDS.map(nameOf).sort());
});

test.each(COMMANDS)("the manual has the flags of $usage, and no others", (command) => {
  const section = sections.get(nameOf(command)) ?? "";
  const real = (command.flags ?? []).flatMap(({ flag }) => longFlags(flag));
  const tabled = (section.match(/^\| `-[^|]*/gm) ?? []).flatMap(longFlags);
  expect(longFlags(section)).toEqual(expect.arrayContaining(real));
  expect(real).toEqual(expect.arrayContaining(tabled));
});
