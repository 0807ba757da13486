import type { RunEvent } from "@lanebook/engine";

/** What happened at an event, if it is one that a person would step to. */
export function milestoneAt(event: RunEvent): string | undefined {
  switch (event.type) {
    case "run-started":
      return "run started";
    case "run-resumed":
      return "run resumed";
    case "run-stopping":
      return "run stopping";
    case "run-ended":
      return `run ${event.status}`;
    case "attempt-started":
      return `${event.key} started`;
    case "attempt-failed":
      return `${event.key} failed an attempt`;
    case "question-asked":
      return `${event.key} asked`;
    case "question-answered":
      return `${event.key} was answered`;
    case "cell-parked":
      return `${event.key} parked`;
    case "cell-ended":
      return `${event.key} ${event.status}`;
    default:
      return undefined;
  }
}

/** The nearest milestone after (1) or before (-1) the event with this `seq`. */
export function milestoneBeside(events: RunEvent[], seq: number, direction: 1 | -1): RunEvent | undefined {
  for (let next = seq + direction; ; next += direction) {
    const event = events[next - 1];
    if (!event || milestoneAt(event)) return event;
  }
}
