import { addressOf } from "../run/report.ts";
import type { Reason, Result } from "../run/result.ts";
import { changeBetween } from "../scheduler/basis.ts";
import type { Instance } from "../scheduler/instance.ts";
import { nextStamp, type Schedule } from "../scheduler/schedule.ts";
import { gathersOutputs } from "../values/outputs.ts";
import { parseJson } from "../values/value.ts";

/** The result that a stub or an earlier run's answer gives in place of the work. */
export function standIn(schedule: Schedule, instance: Instance): Omit<Result, "basis"> | undefined {
  const stub = schedule.stubs.get(instance.key) ?? schedule.stubs.get(addressOf(instance.info));
  const { replayed, settings } = schedule.setup;
  if (stub) {
    const stamp = nextStamp(schedule);
    const failed = stub.status === "failed";
    const reason = failed ? { code: "stub", message: "its stub fails" } : undefined;
    const output = { ...schedule.world.storeOutput(stamp, stub.output), json: isStructured(instance, stub.output) };
    const review = instance.options.critiques !== undefined && !failed ? reviewIn(stub.output) : undefined;
    return { status: stub.status, reason, stamp, output, exitCode: failed ? 1 : 0, ...review, standIn: "stub" };
  }
  if (!replayed || instance.cell.kind !== "ai") return undefined;
  const stamp = nextStamp(schedule);
  const earlier = replayed.get(instance.key);
  const text = earlier?.output ? schedule.world.readOutput(earlier.output) : "";
  if (!earlier || typeof text !== "string") {
    const message = `run ${settings.replay} has no answer of this cell to replay`;
    return { status: "failed", reason: { code: "no-replay", message }, stamp, standIn: "replay" };
  }
  const { status, verdict, note } = earlier;
  const reason = earlier.reason ?? staleness(earlier, instance);
  const output = { ...schedule.world.storeOutput(stamp, text), json: earlier.output?.json };
  return { status, reason, verdict, note, stamp, output, standIn: "replay" };
}

/** The cells before it have run anew, as in every replay, so only a change to the cell or its values counts. */
function staleness({ basis: before }: Result, { basis: now }: Instance): Reason | undefined {
  const change = now && changeBetween({ ...before, after: undefined }, { ...now, after: undefined });
  return change === undefined ? undefined : { code: "stale-replay", message: `its answer is stale: ${change}` };
}

/** Whether the real cell's output would be JSON, which a container's output holds as it is and not as text. */
function isStructured(instance: Instance, text: string): true | undefined {
  const { outputs, schema, critiques, action } = instance.options;
  const asked = (outputs ?? schema ?? critiques ?? action) !== undefined || gathersOutputs(instance);
  return (asked && parseJson(text) !== undefined) || undefined;
}

/** A critic's stub accepts, unless it is written as the critic's answer that asks for a revision. */
function reviewIn(text: string): Pick<Result, "verdict" | "note"> {
  const { verdict, note } = Object(parseJson(text));
  return { verdict: verdict === "revise" ? "revise" : "accept", note: typeof note === "string" ? note : undefined };
}
