import { userInfo } from "node:os";
import type { Answer } from "@lanebook/engine";

export type Decision = Omit<Answer, "by" | "at">;

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no account.
    return process.env.USER ?? `user ${process.getuid?.()}`;
  }
}

/** Records who decided, and when. */
export function signed(decision: Decision): Answer {
  return { ...decision, by: userName(), at: Date.now() };
}
