import { type CellStatus, type Question, oneLine, type RunState, type RunStatus } from "@lanebook/engine";

export const STATUS_WORDS: Record<RunStatus | CellStatus, string> = {
  pending: "Pending",
  running: "Running",
  waiting: "Waiting",
  succeeded: "Succeeded",
  failed: "Failed",
  "over-budget": "Over budget",
  skipped: "Skipped",
  blocked: "Blocked",
  cancelled: "Cancelled",
  interrupted: "Interrupted",
};

/** A run that is going counts as waiting while it has a question, since that is what a person needs to see. */
export function liveStatus({ status, questions }: RunState): RunStatus {
  return status === "running" && questions.size > 0 ? "waiting" : status;
}

/** The kernel's messages start in lower case, to follow a cell's id. One that starts with an id stays as it is. */
export function sentence(message: string): string {
  const startsWithWord = /^(the|it|its|this|there|no|not|run|exited|timed|rejected|cancelled|needs|ended)\b(?!-)/.test(
    message,
  );
  return startsWithWord ? message.charAt(0).toUpperCase() + message.slice(1) : message;
}

export function describeQuestion(question: Question): string {
  if (question.kind === "approval") return oneLine(question.text) || "Approve or reject it.";
  if (question.kind === "permission") return oneLine(`Claude asks to use ${question.tool}: ${question.summary}`);
  return oneLine(`Claude asks: ${question.questions[0]?.question ?? ""}`);
}
