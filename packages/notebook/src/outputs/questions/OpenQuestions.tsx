import "./questions.css";
import type { ReactNode } from "react";
import type { InstanceProps } from "../../runs/Figures.tsx";
import { describeQuestion } from "../../runs/wording.ts";
import { Approval } from "./Approval.tsx";
import { Permission, Questions } from "./ClaudeAsks.tsx";

/** The questions of an instance that still await an answer. */
export function OpenQuestions({ run, instance, written }: InstanceProps & { written?: string }): ReactNode {
  return instance.questions.map(({ id, question, expiresAt }) => {
    if (!run.state.questions.has(id)) return null;
    if (run.isRewound) {
      return (
        <div key={id} className="output-note warning">
          Waiting for an answer: {describeQuestion(question)}
        </div>
      );
    }
    const where = { run: run.state.id, id };
    if (question.kind === "permission") return <Permission key={id} {...where} question={question} />;
    if (question.kind === "questions") return <Questions key={id} {...where} question={question} />;
    return <Approval key={id} {...where} question={question} expiresAt={expiresAt} written={written} />;
  });
}
