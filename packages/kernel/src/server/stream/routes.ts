import { upgradeWebSocket } from "@hono/node-server";
import { Hono } from "hono";
import type { WebSocket } from "ws";
import type { Kernel } from "../kernel.ts";

/** A WebSocket, because a browser allows only six HTTP connections to a host, among all of its tabs. */
export const streamRoutes = (kernel: Kernel) =>
  new Hono().get(
    "/",
    upgradeWebSocket((c) => {
      let stop: (() => void) | undefined;
      return {
        onOpen(_, { raw }) {
          stop = kernel.events.listen(c.req.query("after"), (frame, done) => (raw as WebSocket).send(frame, done));
        },
        onClose: () => stop?.(),
      };
    }),
  );
