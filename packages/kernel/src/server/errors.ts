import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Refusal } from "../runs/requests.ts";
import { StoreError } from "../store/errors.ts";
import type { Kernel } from "./kernel.ts";

/** The body of every response that is not a route's own answer. */
export interface ErrorBody {
  error: string;
}

export function wordsOf({ problems }: Refusal): string {
  return problems.map(({ message, fix }) => `${message}. ${fix}`).join(" ");
}

/** Ends the request if the outcome is a refusal. */
export function accepted<Outcome extends object>(outcome: Outcome | Refusal): Outcome {
  if (!("problems" in outcome)) return outcome;
  throw new HTTPException(409, { message: wordsOf(outcome) });
}

/** An `HTTPException` is a refusal whose message is for the person. Anything else is our own bug. */
export function errorResponse(error: Error, c: Context, fault: Kernel["fault"]): Response {
  if (error instanceof HTTPException) return c.json<ErrorBody>({ error: error.message }, error.status);
  if (error instanceof StoreError) return c.json<ErrorBody>({ error: `${error.message}. ${error.fix}` }, 503);
  fault(`${c.req.method} ${c.req.path}`, error);
  return c.json<ErrorBody>({ error: `The kernel failed: ${error.message}` }, 500);
}
