import type { Reason, Result } from "../run/result.ts";

/** The response that broke a cell's budget completed its answer. The cell fails, so that a person hears of it. */
export function answeredOverBudget({ message }: Reason): Reason {
  return { code: "answered-over-budget", message: `${message}. Its answer is whole, and a resume keeps it` };
}

export function isWholeAnswer(result: Result | undefined): boolean {
  return result?.reason?.code === "answered-over-budget";
}

/** It did its work, and failed only on a limit: its budget, or a critic's rounds. */
export function failedOnLimit(result: Result | undefined): boolean {
  return isWholeAnswer(result) || result?.reason?.code === "not-accepted";
}

/** Such a result as a success, since asking again would pay for the same work twice. */
export function accepted(result: Result): Result {
  const reason = isWholeAnswer(result)
    ? { code: "answer-kept", message: "its answer is kept, although it went over its budget" }
    : undefined;
  return { ...result, status: "succeeded", reason, allowed: undefined };
}
