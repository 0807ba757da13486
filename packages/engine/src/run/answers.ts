import type { Answer } from "./result.ts";
import type { Question } from "./task.ts";

/** Why an answer does not fit its question, if it does not. */
export function answerProblem(
  question: Question,
  { decision, choice, note }: Pick<Answer, "decision" | "choice" | "note">,
): { message: string; fix: string } | undefined {
  const { choices, canRevise } = question.kind === "approval" ? question : { choices: undefined, canRevise: false };
  if (decision === "revise" && !canRevise) {
    return {
      message: "has no draft to send back",
      fix: "Approve or reject it. Only a cell with critiques= can ask for a revision.",
    };
  }
  if (decision === "revise" && !note?.trim())
    return { message: "needs a note for the revision", fix: "Say what should change." };
  if (decision !== "approve") return undefined;
  if (!choices)
    return choice === undefined ? undefined : { message: "offers no choices", fix: "Approve it without one." };
  if (choice !== undefined && choices.includes(choice)) return undefined;
  return {
    message: choice === undefined ? "needs a choice" : `has no choice "${choice}"`,
    fix: `Choose one of: ${choices.join(", ")}.`,
  };
}
