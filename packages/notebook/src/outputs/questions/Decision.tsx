import type { Answer, Question } from "@lanebook/engine";
import type { ReactNode } from "react";
import { Markdown } from "../../prose/index.ts";
import { Diff } from "../Diff.tsx";
import { Fold } from "../Fold.tsx";

const VERBS = { approve: "Approved", reject: "Rejected", revise: "Sent back" };

interface DecisionProps {
  answer: Answer;
  question?: Question;
  /** Text that is on screen already. */
  written?: string;
}

/** Who answered an approval, when and how, with what they were shown. */
export function Decision({ answer, question, written }: DecisionProps): ReactNode {
  const { decision, choice, note, by, at, inAdvance } = answer;
  const shown = question?.kind === "approval" ? question : undefined;
  return (
    <>
      <div>
        <strong className={`decision ${decision}`}>{VERBS[decision]}</strong>
        {choice !== undefined && <code className="decision-choice">{choice}</code>}{" "}
        <span className="muted">
          {inAdvance && "in advance "}by {by},{" "}
          {new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}
        </span>
      </div>
      {note && <Note text={note} />}
      {shown?.text && shown.text.trim() !== written?.trim() && (
        <Fold summary="What was asked">
          <Markdown source={shown.text} />
        </Fold>
      )}
      {shown?.diff && <Diff diff={shown.diff} />}
    </>
  );
}

export function Note({ text }: { text: string }): ReactNode {
  return <Markdown source={text} className="review-note" />;
}
