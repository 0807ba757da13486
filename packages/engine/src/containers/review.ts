import { type Instance, resultOf } from "../scheduler/instance.ts";
import type { Schedule } from "../scheduler/schedule.ts";
import { instantiate, showAfter } from "../scheduler/scopes.ts";

/** A borrowed verdict is about the draft as it was, so it counts only while it is not stale. */
export function asksForRevision(critic: Instance): boolean {
  const result = resultOf(critic);
  return (
    result?.verdict === "revise" && result.status === "succeeded" && (critic.selected || critic.stale === undefined)
  );
}

/** Makes the next revision of the draft, the critic and the cells between. What waited for the critic waits on. */
export function revise(schedule: Schedule, critic: Instance): void {
  const { parent, scope, cell } = critic;
  if (!parent) return;
  const earlier = (cell.review ?? []).flatMap((id) => scope.instances.get(id) ?? []);
  const revised = instantiate(
    schedule,
    parent,
    scope,
    earlier.map((member) => member.cell),
    true,
  );
  showAfter(revised, [critic]);
  const replacements = new Map(earlier.map((member, index) => [member, revised[index] ?? member]));
  parent.children = parent.children.map((child) => replacements.get(child) ?? child);
  parent.replaced.push(...earlier);
  parent.open--;

  for (const [before, after] of replacements) {
    after.feedback = resultOf(critic)?.note ?? "";
    // A verdict given in this run has the draft made again, even if the run had left the draft out.
    if (critic.origin === "borrowed") keepSelection(before, after);
    if (before !== critic) continue;
    after.review = critic.review + 1;
    after.waiters.push(...critic.waiters);
  }
}

function keepSelection(before: Instance, after: Instance): void {
  after.selected = before.selected;
  for (const [index, child] of after.children.entries()) keepSelection(before.children[index] ?? before, child);
}
