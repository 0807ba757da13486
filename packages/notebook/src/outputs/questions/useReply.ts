import { useState } from "react";
import { answerQuestion, type Reply } from "../../runs/actions.ts";

/** Sends one answer. `sent` stays true once the run has taken it, so that a second click does nothing. */
export function useReply(run: string, question: string): { sent: boolean; send(reply: Reply): void } {
  const [sent, setSent] = useState(false);
  return {
    sent,
    send(reply) {
      setSent(true);
      void answerQuestion(run, question, reply).then(setSent);
    },
  };
}

export interface QuestionProps<Asked> {
  run: string;
  id: string;
  question: Asked;
}
