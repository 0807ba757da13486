import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "@lanebook/engine";
import type { Secrets } from "../runners/runner.ts";
import { digest } from "../runs/world.ts";

/** What follows the folder of outputs in the path that `.file` gives. */
const OUTPUT_NAME = /^\/[a-z\d]+\/\d+\.\d+\.[a-z]+/;

export function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  return JSON.parse(JSON.stringify(value, (_, part: unknown) => (typeof part === "string" ? change(part) : part)));
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** The output files that a task names, from `outputs`. A path may have come through an export, an item or a prompt. */
export function filesNamedIn(task: Task, outputs: string): string[] {
  const rests = stringsIn(task).flatMap((text) => text.split(outputs).slice(1));
  const names = new Set(rests.flatMap((rest) => OUTPUT_NAME.exec(rest)?.[0] ?? []));
  return [...names].filter((name) => existsSync(join(outputs, name)));
}

/** Changes the path of each output file in a task. */
export function moveFiles(task: Task, outputs: string, moved: (name: string) => string): Task {
  const move = (rest: string): string => (OUTPUT_NAME.test(rest) ? rest.replace(OUTPUT_NAME, moved) : outputs + rest);
  return mapStrings(task, (text) => text.split(outputs).reduce((whole, rest) => whole + move(rest)));
}

/** The same in every sitting that asks for the same work. */
export function digestOfWork(task: Task, outputs: string, secrets: Secrets): string {
  const passing = { stamp: "", budgetUsd: undefined, cache: undefined, lane: undefined, setup: undefined };
  const lasting = moveFiles({ ...task, ...passing }, outputs, () => "");
  return digest(JSON.stringify(mapStrings(lasting, secrets.mask)));
}
