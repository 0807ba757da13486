import { shownResult } from "@lanebook/engine";
import { type ReactNode, useState } from "react";
import type { InstanceProps } from "../runs/Figures.tsx";
import { AgentOutput } from "./agent/AgentOutput.tsx";
import { CommandOutput } from "./CommandOutput.tsx";
import { Notes } from "./Notes.tsx";
import { Decision, Note } from "./questions/Decision.tsx";
import { OpenQuestions } from "./questions/OpenQuestions.tsx";
import { Tabs } from "./Tabs.tsx";

/** A shell, git, AI or approval instance: its last attempt, or the one that the person chose. */
export function WorkOutput({ run, instance, written }: InstanceProps & { written?: string }): ReactNode {
  const [chosen, choose] = useState<number>();
  const { kind, id, status, questions } = instance;
  // Attempts from before a resume say nothing of a cell that has not been reached again.
  const attempts = ["pending", "skipped", "blocked"].includes(status) ? [] : instance.attempts;
  const index = chosen ?? attempts.length - 1;
  const attempt = attempts[index];
  const isLast = index === attempts.length - 1;
  const result = isLast ? shownResult(instance) : undefined;

  if (kind === "approval") {
    return (
      <>
        {result?.answer ? (
          <Decision answer={result.answer} question={questions.at(-1)?.question} written={written} />
        ) : (
          <OpenQuestions run={run} instance={instance} written={written} />
        )}
        {instance.reason?.code !== "rejected" && <Notes run={run} instance={instance} />}
      </>
    );
  }
  return (
    <>
      {attempts.length > 1 && (
        <Tabs
          noun="Attempt"
          statuses={attempts.map((each) => each.status)}
          chosen={index}
          onChoose={(next) => choose(next === attempts.length - 1 ? undefined : next)}
        />
      )}
      {kind === "ai" ? (
        <AgentOutput id={id} attempt={attempt} output={result?.output} silent={result?.verdict !== undefined} />
      ) : run.isRewound && attempt && attempt.endedAt === undefined ? (
        <div className="muted">Running. Its log shows from the moment at which it ends.</div>
      ) : (
        <CommandOutput run={run.state.id} instance={instance} attempt={attempt} result={result} />
      )}
      {result?.verdict && (
        <strong className={`decision ${result.verdict === "accept" ? "approve" : "revise"}`}>
          {result.verdict === "accept" ? "Accepted" : "Sent back"}
        </strong>
      )}
      {result?.verdict && result.note && <Note text={result.note} />}
      <OpenQuestions run={run} instance={instance} />
      <Notes run={run} instance={instance} attempt={attempt} earlier={!isLast} />
    </>
  );
}
