import { type CellStatus, formatCount, oneLine, toolSubject } from "@lanebook/engine";
import type { ReactNode } from "react";
import { Markdown } from "../../prose/index.ts";
import { StatusIcon } from "../../ui/StatusIcon.tsx";
import { Fold } from "../Fold.tsx";
import { InSteps } from "../InSteps.tsx";
import { ToolInput } from "./ToolInput.tsx";
import type { CallStep, Step, Subagent } from "./transcript.ts";

const SUBAGENT_STATUS = { completed: "succeeded", failed: "failed", stopped: "cancelled" } as const;

/** `live` says whether the cell still runs. What was left unfinished when it ended reads as cancelled. */
interface Live {
  live: boolean;
}

export function Steps({ steps, live }: Live & { steps: Step[] }): ReactNode {
  return (
    <InSteps items={steps} step={200} noun="step">
      {(step, index) => {
        if (step.type === "text") return <Markdown key={index} source={step.text} className="agent-text" />;
        if (step.subagent) return <SubagentFold key={step.id} subagent={step.subagent} live={live} />;
        return <ToolCall key={step.id} call={step} live={live} />;
      }}
    </InSteps>
  );
}

export function CallLabel({ call }: { call: CallStep }): ReactNode {
  const asked = call.tool === "AskUserQuestion" ? (call.input as { questions?: { question?: unknown }[] }) : undefined;
  return (
    <>
      <strong>{call.tool}</strong>
      <code className="truncate">{oneLine(String(asked?.questions?.[0]?.question ?? toolSubject(call.input)))}</code>
    </>
  );
}

function ToolCall({ call, live }: Live & { call: CallStep }): ReactNode {
  const { result } = call;
  const status: CellStatus = result ? (result.isError ? "failed" : "succeeded") : live ? "running" : "cancelled";
  const summary = (
    <>
      <StatusIcon status={status} size={13} />
      <CallLabel call={call} />
    </>
  );
  return (
    <Fold summary={summary}>
      <ToolInput input={call.input} />
      {result?.text && (
        <pre className="tool-result" tabIndex={0}>
          {result.text}
        </pre>
      )}
    </Fold>
  );
}

export function SubagentFold({ subagent, live }: Live & { subagent: Subagent }): ReactNode {
  const { end, steps, description, agentType } = subagent;
  const calls = steps.filter((step) => step.type === "tool-call");
  const latest = !end && live ? calls.at(-1) : undefined;
  const summary = (
    <>
      <StatusIcon status={end ? SUBAGENT_STATUS[end.status] : live ? "running" : "cancelled"} size={13} />
      <strong className="truncate">{description}</strong>
      <span className="truncate">
        {agentType} ·{" "}
        {latest ? `${latest.tool} ${oneLine(toolSubject(latest.input), 60)}` : formatCount(calls.length, "tool call")}
      </span>
    </>
  );
  return (
    <Fold summary={summary} className="subagent">
      <Steps steps={steps} live={live && !end} />
      {end && steps.at(-1)?.type !== "text" && <Markdown source={end.summary} className="agent-text" />}
    </Fold>
  );
}
