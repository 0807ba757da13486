import type { Refusal } from "../runs/requests.ts";

export function refusal(code: string, message: string, fix: string): Refusal {
  return { problems: [{ severity: "error", code, message, fix }] };
}
