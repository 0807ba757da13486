import type { Api, ErrorBody } from "@lanebook/kernel/server";
import { type ClientResponse, hc } from "hono/client";

/** The kernel's routes, typed: `api.project.$get()`. */
export const api = hc<Api>(`${location.origin}/api`);

/** The kernel refused a request or, with status 0, could not be reached. The message is for the person. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** The response to a call, if it is a success. Throws an `ApiError` otherwise. */
export async function succeeded<Reply extends Pick<Response, "ok" | "status" | "json">>(
  call: Promise<Reply>,
): Promise<Reply> {
  const response = await call.catch((error: unknown) => {
    throw error instanceof TypeError ? new ApiError(0, "The kernel cannot be reached") : error;
  });
  if (response.ok) return response;
  const body = (await response.json().catch(() => undefined)) as ErrorBody | undefined;
  throw new ApiError(response.status, body?.error ?? `The kernel answered with status ${response.status}`);
}

type SuccessBody<Reply> = Reply extends { ok: false }
  ? never
  : Reply extends { json(): Promise<infer Body> }
    ? Body
    : never;

/** The JSON of a successful call. Throws an `ApiError` otherwise. */
export async function unwrap<Reply extends ClientResponse<unknown, number, string>>(
  call: Promise<Reply>,
): Promise<SuccessBody<Reply>> {
  return (await succeeded(call)).json() as Promise<SuccessBody<Reply>>;
}
