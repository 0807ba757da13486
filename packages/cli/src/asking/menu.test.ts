import { expect, test } from "vitest";
import { numbered, pick } from "./menu.ts";

test("a choice answers to its number or its name, and nothing answers to an empty line", () => {
  const menu = numbered(["Canary", "full"], String);
  expect(["1", "canary", "full", "", "3", "f"].map((typed) => pick(menu, typed))).toEqual([
    "Canary",
    "Canary",
    "full",
    undefined,
    undefined,
    undefined,
  ]);
});

test("choices that are numbers are never mistaken for positions", () => {
  const menu = numbered(["50", "1"], String);
  expect(["1", "2"].map((typed) => pick(menu, typed))).toEqual(["1", undefined]);
});
