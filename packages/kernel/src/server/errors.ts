import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import { StoreError } from "../store/errors.ts";

/** The body of every response that is not a route's own answer. */
export interface ErrorBody {
  error: string;
}

/** An `HTTPException` is a refusal whose message is for the person. Anything else is our own bug. */
export function errorResponse(error: Error, c: Context): Response {
  if (error instanceof HTTPException) return c.json<ErrorBody>({ error: error.message }, error.status);
  if (error instanceof StoreError) return c.json<ErrorBody>({ error: `${error.message}. ${error.fix}` }, 503);
  console.error(`${c.req.method} ${c.req.path} failed:`, error);
  return c.json<ErrorBody>({ error: `The kernel failed: ${error.message}` }, 500);
}
