import type { Reference } from "@lanebook/document";
import type { AiTask, ShellTask, Task } from "../run/task.ts";
import { namesIn } from "../scheduler/basis.ts";
import { type Instance, resultOf } from "../scheduler/instance.ts";
import type { Schedule } from "../scheduler/schedule.ts";
import { locate } from "../scheduler/scopes.ts";
import { read } from "../values/references.ts";
import { type Gap, isGap, textOf } from "../values/value.ts";

/** Adds all that a cache hit must match, but for the files. */
export function withCache(schedule: Schedule, instance: Instance, task: ShellTask | AiTask | Gap): Task | Gap {
  const { options, cell, scope, feedback, info } = instance;
  if (isGap(task) || !options.cache) return task;
  const parts: [string, unknown][] = [
    ["the cell", cell.definition],
    ["its options", [task.cwd, task.env, task.runsOn, options.watch]],
    ["the critic's note", feedback],
    ["the round", [info.revision, info.iteration]],
  ];
  for (const [name, named] of scope.names) {
    const value = named.read(false);
    if (name !== "index" || namesIn(cell).has(name)) parts.push([name, isGap(value) ? undefined : textOf(value)]);
  }
  if (task.kind === "shell")
    parts.push(["an inherited export", Object.entries(task.exports).toSorted(([a], [b]) => (a < b ? -1 : 1))]);
  else if (task.fork || task.critic) parts.push(["the conversation", [task.fork?.id, task.prompt]]);
  for (const reference of cell.references) {
    if (reference.to === "cell") parts.push([reference.text, contentOf(schedule, instance, reference)]);
  }
  const fingerprint = Object.fromEntries(
    parts.map(([name, part]) => [name, schedule.world.digest(JSON.stringify(part ?? null))]),
  );
  return { ...task, cache: { watch: options.watch ?? [], fingerprint } };
}

/** What a reference stands for. A file's path differs in every run, and an output too large to read counts as new. */
function contentOf(
  schedule: Schedule,
  { scope, cell }: Instance,
  reference: Reference & { to: "cell" },
): string | undefined {
  const value = read(
    schedule,
    scope,
    reference.field === "file" ? { ...reference, field: "output" } : reference,
    cell.script !== undefined,
  );
  if (!isGap(value)) return textOf(value);
  const { target } = locate(scope, reference.id);
  return target && resultOf(target)?.stamp;
}
