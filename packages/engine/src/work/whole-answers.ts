import type { Reason, Result } from "../run/result.ts";

/** The response that broke a cell's budget completed its answer. The cell fails, so that a person hears of it. */
export function answeredOverBudget({ message }: Reason): Reason {
  return { code: "answered-over-budget", message: `${message}. Its answer is whole, and a resume keeps it` };
}

export function isWholeAnswer(result: Result | undefined): boolean {
  return result?.reason?.code === "answered-over-budget";
}

/** Asking again would pay for the same work twice. */
export function accepted(result: Result): Result {
  const reason = { code: "answer-kept", message: "its answer is kept, although it went over its budget" };
  return { ...result, status: "succeeded", reason, allowed: undefined };
}
