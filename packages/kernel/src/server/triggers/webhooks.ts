import { createHmac } from "node:crypto";
import { parseJson, valueText } from "@lanebook/engine";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { timingSafeEqual } from "hono/utils/buffer";
import { enablementsOf } from "../../triggers/records.ts";
import { errorResponse } from "../errors.ts";
import type { Kernel } from "../kernel.ts";
import { fire, type Fired } from "./fire.ts";

export const WEBHOOK_LIMITS = { bytes: 1024 * 1024, perMinute: 30, atOnce: 4 };
const STATUSES = { changed: 409, invalid: 422, busy: 429 } as const;

function refuse(status: HTTPException["status"], message: string): never {
  throw new HTTPException(status, { message });
}

/** The names under which a sender that holds the secret may deliver this again. Anyone else is refused. */
async function authenticate(c: Context, body: Buffer, secret: string | undefined): Promise<string[]> {
  const signature = c.req.header("x-hub-signature-256");
  const bearer = c.req.header("authorization")?.match(/^Bearer +(\S+)$/i)?.[1];
  const expected =
    signature === undefined ? secret : secret && `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  if (!expected || !(await timingSafeEqual(signature ?? bearer ?? "", expected))) {
    refuse(401, "No enabled webhook has this address and this bearer secret or X-Hub-Signature-256");
  }
  const id = c.req.header("x-github-delivery") ?? c.req.header("idempotency-key");
  // A signature does not cover the headers, so a captured request could be sent again under another id.
  return [...(id ? [`id ${id}`] : []), ...(signature ? [signature] : [])];
}

function dataIn(body: Buffer): Map<string, string> {
  const text = new TextDecoder().decode(body).trim() || "{}";
  const payload = text.startsWith("{") ? parseJson(text) : undefined;
  if (!payload) refuse(400, "The body must be a JSON object. On GitHub, set the content type to application/json");
  return new Map(
    Object.entries(payload).flatMap(([name, value]) => (value === null ? [] : [[name, valueText(value)]])),
  );
}

/** An app of its own, for a port of its own: what is exposed to take webhooks has no other route. */
export function webhookApp(kernel: Kernel, report: (path: string, fired: Fired) => void): Hono {
  const arrivals = new Map<string, number[]>();
  const { bytes, perMinute, atOnce } = WEBHOOK_LIMITS;
  // The rest of the body is not read, so the connection cannot take another request.
  const tooLarge = (c: Context): Response =>
    c.json({ error: `A payload may hold ${bytes / 1024 / 1024} MB at most` }, 413, { Connection: "close" });

  return new Hono()
    .onError((error, c) => errorResponse(error, c, kernel.fault))
    .notFound((c) => c.json({ error: "Only POST /hooks/ID is served here" }, 404))
    .post("/hooks/:hook", bodyLimit({ maxSize: bytes, onError: tooLarge }), async (c) => {
      const body = Buffer.from(await c.req.arrayBuffer());
      const enablement = enablementsOf(kernel.store, kernel.project).find(({ hook }) => hook === c.req.param("hook"));
      const names = await authenticate(c, body, enablement?.secret);
      if (!enablement) throw new Error("A request without a webhook cannot be authenticated");
      const { hook, path } = enablement;

      // Only those who hold the secret count, or anyone could use up the sender's share.
      const recent = (arrivals.get(hook) ?? []).filter((at) => at > Date.now() - 60_000);
      if (recent.length >= perMinute)
        return c.json({ error: `A webhook takes ${perMinute} requests a minute` }, 429, { "Retry-After": "60" });
      arrivals.set(hook, [...recent, Date.now()]);
      if (c.req.header("x-github-event") === "ping") return c.json({ run: null });

      const going = (): number =>
        kernel.runs.going().filter((run) => run.path === path && run.settings.origin === "webhook").length;
      const obstacle = (): string | undefined =>
        going() >= atOnce ? `${atOnce} runs from this webhook are still going` : undefined;
      const fired = await fire(kernel, enablement, { origin: "webhook", names, data: dataIn(body), obstacle });
      report(path, fired);
      return "refused" in fired
        ? c.json({ error: fired.message }, STATUSES[fired.refused])
        : c.json(fired, fired.repeated ? 200 : 202);
    });
}
