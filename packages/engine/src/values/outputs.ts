import { REFERENCE_LIMIT_BYTES } from "../run/result.ts";
import { type Instance, isContainer, resultOf } from "../scheduler/instance.ts";
import type { Schedule } from "../scheduler/schedule.ts";
import { Gap, isGap, jsonOf } from "./value.ts";

export function tooLarge({ key }: Instance): Gap {
  const limit = REFERENCE_LIMIT_BYTES / 1024 / 1024;
  return new Gap(
    "refused",
    `the output of ${key} is over the limit of ${limit} MB for one reference; use the .file of the cell that wrote it`,
  );
}

/** The whole output of an instance with a result. With `reveal`, masked secrets are true again. */
export function outputOf(schedule: Schedule, instance: Instance, reveal: boolean): string | Gap {
  const output = resultOf(instance)?.output;
  if (!output) return "";
  if (reveal && output.masked) {
    if (isContainer(instance.cell)) return composeOutput(schedule, instance, true);
    return (
      instance.memory?.output ??
      new Gap("refused", `the output of ${instance.key} holds a secret, which is no longer in memory`)
    );
  }
  if (!output.file) return (output.bytes ?? 0) > REFERENCE_LIMIT_BYTES ? tooLarge(instance) : output.text;
  const text = schedule.world.readOutput(output);
  return typeof text === "string" ? text : new Gap("refused", text.message);
}

/** The child whose output a group, a loop or a sub-pipeline gives: its last ordinary one that ran. */
export function speakerOf({ children }: Instance): Instance | undefined {
  return children.findLast((child) => !child.cell.handler && !child.step && resultOf(child));
}

export function gathersOutputs({ cell }: Instance): boolean {
  return cell.kind === "parallel" || cell.kind === "each";
}

/** A container's output, from its children's. */
export function composeOutput(schedule: Schedule, container: Instance, reveal: boolean): string | Gap {
  if (!gathersOutputs(container)) {
    const speaker = speakerOf(container);
    return speaker ? outputOf(schedule, speaker, reveal) : "";
  }
  const entries: string[] = [];
  let length = 0;
  for (const child of container.children) {
    const result = resultOf(child);
    if (!result && container.cell.kind === "parallel") continue;
    const text = outputOf(schedule, child, reveal);
    if (isGap(text)) return text;
    if ((length += text.length) > REFERENCE_LIMIT_BYTES) return tooLarge(container);
    const output = result?.output?.json ? text : result ? JSON.stringify(text) : "null";
    if (container.cell.kind === "parallel") {
      entries.push(`${JSON.stringify(child.cell.id)}:${output}`);
    } else {
      const item = child.inner?.names.get(container.options.as ?? "item")?.read(reveal) ?? null;
      if (isGap(item)) return item;
      entries.push(`{"item":${jsonOf(item)},"status":"${result?.status ?? child.ending?.status}","output":${output}}`);
    }
  }
  return container.cell.kind === "parallel" ? `{${entries.join(",")}}` : `[${entries.join(",")}]`;
}

/** The cells whose true output is needed to reveal this one's. */
export function maskedCellsIn(instance: Instance): Instance[] {
  if (!resultOf(instance)?.output?.masked) return [];
  return isContainer(instance.cell) ? instance.children.flatMap(maskedCellsIn) : [instance];
}

/** A cell's log, or those of all that ran inside a container. */
export function logOf(schedule: Schedule, instance: Instance): string | Gap {
  const result = resultOf(instance);
  if (result?.log === undefined && !isContainer(instance.cell))
    return result?.output?.text || (result?.reason?.message ?? "");
  const logs =
    result?.log === undefined
      ? instance.children.map((child) => logOf(schedule, child))
      : [schedule.world.readLog(result.log)];
  const failure = logs.find((log) => typeof log !== "string");
  if (failure) return new Gap("refused", failure.message);
  const text = logs.filter((log) => log !== "").join("\n");
  return text.length > REFERENCE_LIMIT_BYTES ? tooLarge(instance) : text;
}
