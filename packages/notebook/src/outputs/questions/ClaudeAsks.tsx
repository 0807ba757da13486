import type { Question } from "@lanebook/engine";
import { type ReactNode, useState } from "react";
import { Button } from "../../ui/Button.tsx";
import { Input } from "../../ui/Field.tsx";
import { ToolInput } from "../agent/ToolInput.tsx";
import { visible } from "../visible.ts";
import { QuestionBox } from "./QuestionBox.tsx";
import { type QuestionProps, useReply } from "./useReply.ts";

const VERBS: Record<string, string> = { Bash: "run", Write: "write", Edit: "edit", Read: "read", WebFetch: "fetch" };

/** Shows the whole call, since the person agrees to what they see. */
export function Permission({ run, id, question }: QuestionProps<Extract<Question, { kind: "permission" }>>): ReactNode {
  const { tool, summary, input, agent } = question;
  const { sent, send } = useReply(run, id);
  const [note, setNote] = useState("");
  return (
    <QuestionBox label="Permission" sent={sent}>
      <div className="question-text">
        {agent ? "A subagent" : "Claude"} asks to {VERBS[tool] ?? `use ${tool}`}{" "}
        <code className="question-subject">{visible(summary)}</code>
      </div>
      <ToolInput input={input} shown={summary} />
      <div className="question-actions">
        <Input
          aria-label="Reason for denying"
          placeholder="If you deny it, tell Claude why (optional)"
          value={note}
          onChange={({ target }) => setNote(target.value)}
        />
        <Button onClick={() => send({ decision: "reject", note })}>Deny</Button>
        <Button variant="primary" onClick={() => send({ decision: "approve" })}>
          Allow
        </Button>
      </div>
    </QuestionBox>
  );
}

interface Draft {
  labels: string[];
  own: string;
}

const BLANK: Draft = { labels: [], own: "" };

export function Questions({ run, id, question }: QuestionProps<Extract<Question, { kind: "questions" }>>): ReactNode {
  const { sent, send } = useReply(run, id);
  const [drafts, setDrafts] = useState(() => question.questions.map(() => BLANK));
  const replies = question.questions.map(({ question: text }, index) => {
    const { labels, own } = drafts[index] ?? BLANK;
    return [text, [...labels, own.trim()].filter(Boolean).join(", ")] as const;
  });
  return (
    <QuestionBox label="Questions from Claude" sent={sent}>
      {question.questions.map(({ question: text, options, multiple }, index) => {
        const draft = drafts[index] ?? BLANK;
        const change = (part: Partial<Draft>): void =>
          setDrafts(drafts.with(index, { ...(multiple ? draft : BLANK), ...part }));
        const toggle = (label: string, on: boolean): void => {
          const others = multiple ? draft.labels.filter((other) => other !== label) : [];
          change({ labels: on ? [...others, label] : others });
        };
        return (
          <div key={index} className="question-options" role="group" aria-label={text}>
            <div className="question-text">{text}</div>
            {options.map(({ label, description }) => (
              <label key={label} className="checkbox">
                <input
                  type={multiple ? "checkbox" : "radio"}
                  name={`${id} ${index}`}
                  checked={draft.labels.includes(label)}
                  onChange={({ target }) => toggle(label, target.checked)}
                />
                <span>
                  {label} {description && <span className="muted">· {description}</span>}
                </span>
              </label>
            ))}
            <Input
              aria-label="Another answer"
              placeholder="Another answer"
              value={draft.own}
              onChange={({ target }) => change({ own: target.value })}
            />
          </div>
        );
      })}
      <div className="question-actions">
        <Button onClick={() => send({ decision: "reject" })}>Decline</Button>
        <Button
          variant="primary"
          disabled={replies.some(([, reply]) => !reply)}
          onClick={() => send({ decision: "approve", replies: Object.fromEntries(replies) })}
        >
          Answer
        </Button>
      </div>
    </QuestionBox>
  );
}
