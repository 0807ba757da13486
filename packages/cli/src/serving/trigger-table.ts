import { formatAge } from "@lanebook/engine";
import type { TriggerStanding } from "@lanebook/kernel";
import { table } from "../output/columns.ts";
import { inertLine } from "../output/inert.ts";
import { styleFor } from "../output/style.ts";

const STATES = { off: "off", on: "on", changed: "paused: changed" };

export function triggerTable(triggers: TriggerStanding[]): string {
  if (triggers.length === 0) return "No pipeline of this project has triggers.";
  const rows = triggers.map(({ file, state, schedule = "", webhook, hook, last, problem }) => {
    const fired = last && `${formatAge(last.at, Date.now())}: ${last.run ? `run ${last.run}` : last.skipped}`;
    return [
      file,
      STATES[state],
      schedule,
      webhook ? (hook ? `/hooks/${hook}` : "yes") : "",
      problem ?? fired ?? "",
    ].map(inertLine);
  });
  const hint = triggers.some(({ state }) => state !== "on")
    ? "\nRead a pipeline, then enable it with: lanebook triggers enable FILE"
    : "";
  return table(["PIPELINE", "STATE", "SCHEDULE", "WEBHOOK", "LAST"], rows, styleFor(process.stdout).dim) + hint;
}
