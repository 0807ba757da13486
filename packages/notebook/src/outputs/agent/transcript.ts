import type { AgentEvent } from "@lanebook/engine";

type EventOf<Type extends AgentEvent["type"]> = Extract<AgentEvent, { type: Type }>;

export interface TextStep {
  type: "text";
  message: string;
  text: string;
}

export interface CallStep extends EventOf<"tool-call"> {
  result?: EventOf<"tool-result">;
  subagent?: Subagent;
}

export type Step = TextStep | CallStep;

export interface Subagent extends EventOf<"subagent-started"> {
  steps: Step[];
  end?: EventOf<"subagent-ended">;
}

export interface Transcript {
  /** The main agent's. */
  steps: Step[];
  /** At any depth, in the order in which they started. */
  subagents: Subagent[];
  /** Of all agents. */
  calls: number;
  changes?: EventOf<"files-changed">;
  /** Set while the last thing heard is that the API is being tried again. */
  retry?: EventOf<"api-retry">;
}

/** An AI cell's events as what each agent said and did. */
export function readTranscript(events: AgentEvent[]): Transcript {
  const transcript: Transcript = { steps: [], subagents: [], calls: 0 };
  const stepsByAgent = new Map<string | undefined, Step[]>([[undefined, transcript.steps]]);
  const calls = new Map<string, CallStep>();
  const stepsOf = (agent: string | undefined): Step[] => {
    const steps = stepsByAgent.get(agent) ?? [];
    stepsByAgent.set(agent, steps);
    return steps;
  };

  for (const event of events) {
    transcript.retry = event.type === "api-retry" ? event : undefined;
    switch (event.type) {
      case "text": {
        const steps = stepsOf(event.agent);
        const last = steps.at(-1);
        if (last?.type === "text" && last.message === event.message) last.text += event.text;
        else steps.push({ type: "text", message: event.message, text: event.text });
        break;
      }
      case "text-discarded":
        for (const steps of stepsByAgent.values()) {
          const index = steps.findLastIndex((step) => step.type === "text" && step.message === event.message);
          if (index >= 0) steps.splice(index, 1);
        }
        break;
      case "tool-call": {
        const call = { ...event };
        calls.set(call.id, call);
        stepsOf(call.agent).push(call);
        transcript.calls++;
        break;
      }
      case "tool-result":
        Object.assign(calls.get(event.id) ?? {}, { result: event });
        break;
      case "subagent-started": {
        const subagent = { ...event, steps: stepsOf(event.id) };
        transcript.subagents.push(subagent);
        Object.assign(calls.get(event.call) ?? {}, { subagent });
        break;
      }
      case "subagent-ended":
        Object.assign(transcript.subagents.findLast(({ id }) => id === event.id) ?? {}, { end: event });
        break;
      case "files-changed":
        transcript.changes = event;
    }
  }
  return transcript;
}
