import { type Attempt, formatCount, formatDuration, type Output } from "@lanebook/engine";
import { Copy } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { Markdown } from "../../prose/index.ts";
import { IconButton } from "../../ui/Button.tsx";
import { copyText } from "../clipboard.ts";
import { Diff } from "../Diff.tsx";
import { Fold } from "../Fold.tsx";
import { JsonTree, treeIn } from "../JsonTree.tsx";
import { CallLabel, Steps, SubagentFold } from "./Steps.tsx";
import { readTranscript } from "./transcript.ts";
import "./agent.css";

interface AgentOutputProps {
  id: string;
  /** Absent for a result from the cache or a stand-in. */
  attempt?: Attempt;
  output?: Output;
  /** Its answer is shown elsewhere. */
  silent?: boolean;
}

/** What an AI cell did, folded, above what it says. The rows keep their places as it works, so nothing jumps. */
export function AgentOutput({ id, attempt, output, silent }: AgentOutputProps): ReactNode {
  const { steps, subagents, calls, changes, retry } = useMemo(() => readTranscript(attempt?.activity ?? []), [attempt]);
  const json = useMemo(() => (output?.json ? treeIn(output.text) : undefined), [output]);
  const live = attempt !== undefined && attempt.endedAt === undefined;
  const said = steps.findLast((step) => step.type === "text");
  // A long answer is cut short in its result, but whole in the transcript.
  const answer = output?.text && !(output.file && said) ? output.text : said?.text;
  const last = steps.at(-1);
  const failures = steps.filter((step) => step.type === "tool-call" && step.result?.isError).length;

  const summary = (
    <>
      <span className="agent-count">
        {formatCount(calls, "tool call")}
        {failures > 0 && `, ${failures} failed`}
      </span>
      {live && last?.type === "tool-call" && !last.subagent && <CallLabel call={last} />}
    </>
  );
  return (
    <div className="agent">
      {answer && !live && (
        <div className="output-tools">
          <IconButton icon={Copy} label="Copy the answer" onClick={() => void copyText(answer)} />
        </div>
      )}
      {calls > 0 && (
        <Fold summary={summary}>
          <Steps steps={last === said && !json ? steps.slice(0, -1) : steps} live={live} />
        </Fold>
      )}
      {subagents.map((subagent) => (
        <SubagentFold key={subagent.id} subagent={subagent} live={live} />
      ))}
      {changes && changes.files.length > 0 && <Diff diff={changes.diff} />}
      {silent ? null : json ? (
        <JsonTree value={json} reference={`${id}.output`} />
      ) : (
        answer && <Markdown source={answer} className="agent-answer" />
      )}
      {live && retry && (
        <div className="output-note warning">
          The API failed ({retry.error}). Try {retry.attempt} of {retry.of} follows in {formatDuration(retry.delayMs)}.
        </div>
      )}
      {live && steps.length === 0 && !retry && <div className="muted">Waiting for Claude…</div>}
    </div>
  );
}
