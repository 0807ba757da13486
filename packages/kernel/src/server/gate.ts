import { randomBytes } from "node:crypto";
import type { Context, MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { HTTPException } from "hono/http-exception";
import { timingSafeEqual } from "hono/utils/buffer";

const TICKET_LIFE_MS = 2 * 60_000;

const newSecret = (): string => randomBytes(24).toString("hex");

/** Decides who may use the kernel. Its secrets live in this object alone: in no file, argument or variable. */
export class Gate {
  readonly token = newSecret();
  readonly #port: number;
  #ticket?: { secret: string; expiresAt: number };

  constructor(port: number) {
    this.#port = port;
  }

  /** Stands in for the token once, where other users could read it, such as on a browser's command line. */
  issueTicket(): string {
    this.#ticket = { secret: newSecret(), expiresAt: Date.now() + TICKET_LIFE_MS };
    return this.#ticket.secret;
  }

  /** For every request. A name that an attacker has pointed at 127.0.0.1 arrives as a foreign Host. */
  readonly checkAddress: MiddlewareHandler = (c, next) => {
    const host = c.req.header("host");
    if (host !== `127.0.0.1:${this.#port}` && host !== `localhost:${this.#port}`) {
      throw new HTTPException(403, { message: `This kernel answers only at 127.0.0.1:${this.#port}` });
    }
    const origin = c.req.header("origin");
    if (origin !== undefined && origin !== `http://${host}`) throw foreignPage();
    return next();
  };

  /** For everything under `/api`. */
  readonly checkToken: MiddlewareHandler = async (c, next) => {
    // A page on another port of this machine is "same-site", so its images and scripts carry our cookie and no Origin.
    if (!["same-origin", "none", undefined].includes(c.req.header("sec-fetch-site"))) throw foreignPage();
    const bearer = c.req.header("authorization")?.match(/^Bearer +(\S+)$/i)?.[1];
    if (!(await timingSafeEqual(bearer ?? getCookie(c, this.#cookieName) ?? "", this.token))) {
      throw new HTTPException(401, { message: "Open the address that `lanebook` printed, with its token" });
    }
    return next();
  };

  /** For pages. Swaps the address's token for a cookie, and takes it out of the address bar. */
  readonly signIn: MiddlewareHandler = async (c, next) => {
    const url = new URL(c.req.url);
    const given = url.searchParams.get("token");
    if (given === null) return next();
    if ((await timingSafeEqual(given, this.token)) || (await this.#redeem(given))) this.#setCookie(c);
    url.searchParams.delete("token");
    return c.redirect(url.href, 303);
  };

  /** Cookies ignore ports, and each kernel has a token of its own. */
  get #cookieName(): string {
    return `lanebook-${this.#port}`;
  }

  #setCookie(c: Context): void {
    setCookie(c, this.#cookieName, this.token, { path: "/api", httpOnly: true, sameSite: "Strict" });
  }

  async #redeem(given: string): Promise<boolean> {
    const ticket = this.#ticket;
    if (!ticket || !(await timingSafeEqual(given, ticket.secret)) || ticket !== this.#ticket) return false;
    this.#ticket = undefined;
    return Date.now() < ticket.expiresAt;
  }
}

function foreignPage(): HTTPException {
  return new HTTPException(403, { message: "Only the notebook's own page may call this kernel" });
}
