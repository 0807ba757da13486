import { serveStatic } from "@hono/node-server/serve-static";
import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { errorResponse } from "./errors.ts";
import type { Gate } from "./gate.ts";
import type { Kernel } from "./kernel.ts";
import { apiRoutes } from "./routes.ts";

const LARGEST_BODY_MB = 64;

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  // The code editor and the terminal write style elements. With no remote source allowed, a style can send nothing.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self'",
  "connect-src 'self'",
  "worker-src 'self'",
  "manifest-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** What the API returns is never a page of ours, so even an SVG or HTML file opened by itself may run nothing. */
const DATA_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; sandbox";

const protectiveHeaders: MiddlewareHandler = async (c, next) => {
  await next();
  const isData = c.req.path.startsWith("/api/");
  const isHashed = c.req.path.startsWith("/assets/") && c.res.ok;
  const { headers } = c.res;
  headers.set("Content-Security-Policy", isData ? DATA_POLICY : CONTENT_SECURITY_POLICY);
  headers.set("Cache-Control", isHashed ? "max-age=31536000, immutable" : "no-store");
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Resource-Policy", "same-origin");
  headers.set("Referrer-Policy", "same-origin");
  headers.set("X-Content-Type-Options", "nosniff");
  headers.set("X-DNS-Prefetch-Control", "off");
};

const notFound: MiddlewareHandler = (c) => {
  throw new HTTPException(404, { message: `The kernel has no ${c.req.method} ${c.req.path}` });
};

const tooLarge = (): never => {
  throw new HTTPException(413, { message: `A request may hold ${LARGEST_BODY_MB} MB at most` });
};

/** `pages` is the folder of the built notebook. */
export function createApp(kernel: Kernel, gate: Gate, pages: string): Hono {
  return new Hono()
    .onError((error, c) => errorResponse(error, c, kernel.fault))
    .use(protectiveHeaders, gate.checkAddress)
    .use("/api/*", gate.checkToken, bodyLimit({ maxSize: LARGEST_BODY_MB * 1024 * 1024, onError: tooLarge }))
    .route("/api", apiRoutes(kernel))
    .all("/api/*", notFound)
    .get("*", gate.signIn, serveStatic({ root: pages }))
    .get("/assets/*", notFound)
    .get("*", serveStatic({ root: pages, path: "index.html" }));
}
