import type { AiTask } from "../run/task.ts";
import { feedbackFor, type Instance, resultOf } from "../scheduler/instance.ts";
import type { Schedule } from "../scheduler/schedule.ts";
import { lineageOf, locate } from "../scheduler/scopes.ts";
import { outputOf } from "../values/outputs.ts";
import { fill } from "../values/references.ts";
import { Gap, isGap } from "../values/value.ts";

function tagged(tag: string, text: string): string {
  return `<${tag}>\n${text}\n</${tag}>`;
}

/** The author's prompt, with the draft for a critic and the critic's note for a revision. */
export function composePrompt(schedule: Schedule, instance: Instance): Pick<AiTask, "prompt" | "fork"> | Gap {
  const { cell, options, scope } = instance;
  const earlier = schedule.answered.get(lineageOf(instance));
  const parts = [fill(schedule, scope, cell.text ?? [])];

  if (options.critiques !== undefined) {
    const { source: draft } = locate(scope, options.critiques);
    const work = outputOf(schedule, draft, false);
    if (!resultOf(draft)) return new Gap("missing", `${options.critiques} did not run, so there is nothing to review`);
    parts.push("This is the work to review.", isGap(work) ? work : tagged("work", work));
    if (instance.review > 1 && instance.feedback)
      parts.push("It was revised after this note of yours.", tagged("note", instance.feedback));
  } else {
    const note = feedbackFor(instance);
    const answer = note !== undefined && earlier && outputOf(schedule, earlier, false);
    if (answer) parts.push("This was your last answer.", isGap(answer) ? answer : tagged("last-answer", answer));
    if (note !== undefined)
      parts.push("A reviewer asks for a revision. Do the task again, with this note in mind.", tagged("note", note));
  }

  const fork = conversationFor(instance, earlier);
  return [...parts, fork].find(isGap) ?? { prompt: parts.join("\n\n"), fork: fork as AiTask["fork"] };
}

function conversationFor({ options, scope }: Instance, earlier: Instance | undefined): AiTask["fork"] | Gap {
  if (options.continue === undefined) return undefined;
  const own = earlier && resultOf(earlier)?.session;
  if (own) return own;
  const { target } = locate(scope, options.continue);
  const result = target && resultOf(target);
  if (result?.session || result?.standIn) return result.session;
  const leftOut = target?.ending?.reason?.code === "not-selected";
  return new Gap(
    leftOut ? "absent" : "missing",
    `${options.continue} has no conversation to continue`,
    options.continue,
  );
}
