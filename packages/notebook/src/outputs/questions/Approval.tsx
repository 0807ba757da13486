import type { Question } from "@lanebook/engine";
import { type ReactNode, useState } from "react";
import { Markdown } from "../../prose/index.ts";
import { Button } from "../../ui/Button.tsx";
import { TextArea } from "../../ui/Field.tsx";
import { Diff } from "../Diff.tsx";
import { QuestionBox } from "./QuestionBox.tsx";
import { type QuestionProps, useReply } from "./useReply.ts";

interface ApprovalProps extends QuestionProps<Extract<Question, { kind: "approval" }>> {
  expiresAt?: number;
  /** Text that is on screen already. */
  written?: string;
}

export function Approval({ run, id, question, expiresAt, written }: ApprovalProps): ReactNode {
  const { text, diff, choices, canRevise } = question;
  const { sent, send } = useReply(run, id);
  const [note, setNote] = useState("");
  const [choice, setChoice] = useState<string>();
  return (
    <QuestionBox label="Approval" sent={sent}>
      {text.trim() !== written?.trim() && <Markdown source={text} className="question-text" />}
      {diff !== undefined && <Diff diff={diff} open />}
      {choices && (
        <div className="question-choices" role="radiogroup" aria-label="Choices">
          {choices.map((each) => (
            <label key={each}>
              <input type="radio" name={id} checked={each === choice} onChange={() => setChoice(each)} />
              {each}
            </label>
          ))}
        </div>
      )}
      <div className="question-actions">
        <TextArea
          rows={1}
          aria-label="Note"
          placeholder={canRevise ? "A note, or what should change" : "A note (optional)"}
          value={note}
          onChange={({ target }) => setNote(target.value)}
        />
        <Button onClick={() => send({ decision: "reject", note })}>Reject</Button>
        {canRevise && (
          <Button
            disabled={!note.trim()}
            title={note.trim() ? undefined : "Write what should change first"}
            onClick={() => send({ decision: "revise", note })}
          >
            Revise
          </Button>
        )}
        <Button
          variant="primary"
          disabled={choices && choice === undefined}
          title={choices && choice === undefined ? "Make a choice first" : undefined}
          onClick={() => send({ decision: "approve", choice, note })}
        >
          Approve
        </Button>
      </div>
      {expiresAt !== undefined && (
        <div className="muted">With no answer, it fails at {new Date(expiresAt).toLocaleString()}.</div>
      )}
    </QuestionBox>
  );
}
