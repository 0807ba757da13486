import { upgradeWebSocket } from "@hono/node-server";
import { Hono } from "hono";
import * as z from "zod/mini";
import { signed } from "../../runs/person.ts";
import type { RunMessage } from "../../runs/requests.ts";
import type { Kernel } from "../kernel.ts";
import { jsonBody, query } from "../validation.ts";
import { complaintsOf, findRun, type Launch, launchResume, launchRun } from "./launch.ts";
import { count, reply, resumption, shownRun, terminalInput } from "./schemas.ts";
import { keptWorktree } from "./worktrees.ts";

export type TerminalInput = z.infer<typeof terminalInput>;

/** Few enough for a tab to parse and fold without dropping a frame. */
const EVENTS_PER_PAGE = 4000;

export const runRoutes = (kernel: Kernel) => {
  const { store, runs, feed } = kernel;

  async function send(run: string, message: RunMessage): Promise<Launch> {
    const sent = await runs.send(findRun(kernel, run).id, message);
    return "problems" in sent ? { problems: complaintsOf(kernel, sent.problems) } : { run, warnings: [] };
  }

  return new Hono()
    .post("/", jsonBody(shownRun), async (c) => c.json(await launchRun(kernel, c.req.valid("json"))))
    .get("/going", (c) => {
      const going = store.listRuns({ status: "running", limit: 500 }).runs.flatMap((run) => feed.ours(run) ?? []);
      return c.json({ going, holdings: runs.holdings() });
    })
    .get("/:run/events", query(z.object({ after: count })), (c) => {
      const { id, file } = findRun(kernel, c.req.param("run"));
      const events = store.events(id, c.req.valid("query").after, EVENTS_PER_PAGE);
      return c.json({ file, events, more: events.length === EVENTS_PER_PAGE });
    })
    .get("/:run/worktree", query(z.object({ item: z.string() })), async (c) =>
      c.json(await keptWorktree(kernel, findRun(kernel, c.req.param("run")).id, c.req.valid("query").item)),
    )
    .post("/:run/resume", jsonBody(resumption), async (c) => {
      const { source, ...request } = c.req.valid("json");
      return c.json(await launchResume(kernel, { ...request, run: c.req.param("run") }, source));
    })
    .post("/:run/answer", jsonBody(reply), async (c) => {
      const { question, ...given } = c.req.valid("json");
      return c.json(await send(c.req.param("run"), { type: "answer", question, answer: signed(given) }));
    })
    .post("/:run/cancel", async (c) => c.json(await send(c.req.param("run"), { type: "cancel" })))
    .post("/:run/release", async (c) => {
      await runs.release(({ id }) => id === c.req.param("run"));
      return c.body(null, 204);
    })
    .get(
      "/:run/terminal",
      upgradeWebSocket((c) => {
        // Hono forgets the route's parameters once this has returned.
        const [run = "", key = ""] = [c.req.param("run"), c.req.query("key")];
        return {
          onMessage({ data }, socket) {
            const input = readTerminalInput(String(data));
            const terminal = runs.terminal(run, key);
            if (!input || !terminal) socket.close();
            else if ("keys" in input) terminal.write(input.keys);
            else terminal.resize(input.columns, input.rows);
          },
        };
      }),
    );
};

function readTerminalInput(text: string): TerminalInput | undefined {
  try {
    return terminalInput.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
