import type { Frame, Topics } from "@lanebook/kernel/server";
import { create } from "zustand";
import { api } from "./client.ts";

/** `locked`: a kernel answers, but not to this browser's token, as after a restart. */
export type Connection = "connecting" | "connected" | "disconnected" | "locked";

export const useConnection = create<Connection>(() => "connecting");

const RETRY_MS = [100, 250, 500, 1000];
const SLOWEST_RETRY_MS = 2000;

const subscribers = new Map<keyof Topics, Set<(data: never) => void>>();
const resyncers = new Set<() => void>();
let cursor: string | undefined;

/** Hears every message of a topic, in order. Returns the function that stops it. */
export function subscribe<Topic extends keyof Topics>(topic: Topic, hear: (data: Topics[Topic]) => void): () => void {
  const listeners = subscribers.get(topic) ?? new Set();
  subscribers.set(topic, listeners.add(hear));
  return () => void listeners.delete(hear);
}

/**
 * Calls `resync` whenever messages may have been missed: on the first connection, after a restart of the kernel, or
 * after this tab fell far behind. It should read afresh whatever it keeps up to date from messages.
 */
export function onResync(resync: () => void): () => void {
  resyncers.add(resync);
  return () => void resyncers.delete(resync);
}

/** The address of a WebSocket route. */
export function socketUrl(url: URL): string {
  return url.href.replace(/^http/, "ws");
}

function connect(failures: number): void {
  const url = api.stream.$url();
  if (cursor) url.searchParams.set("after", cursor);
  const socket = new WebSocket(socketUrl(url));
  socket.addEventListener("message", ({ data }: MessageEvent<string>) => {
    failures = 0;
    useConnection.setState("connected", true);
    receive(JSON.parse(data) as Frame);
  });
  socket.addEventListener("close", () => void reconnect(failures));
}

function receive(frame: Frame): void {
  cursor = frame.cursor;
  if (frame.missed) for (const resync of resyncers) isolated(resync);
  for (const { topic, data } of frame.messages) {
    for (const hear of subscribers.get(topic) ?? []) isolated(() => hear(data as never));
  }
}

/** One feature's bug must not cost the others the rest of a frame. */
function isolated(call: () => void): void {
  try {
    call();
  } catch (error) {
    reportError(error);
  }
}

/** Asks over HTTP first, because a failed WebSocket does not say why it failed. */
async function reconnect(failures: number): Promise<void> {
  for (; ; failures++) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS[failures] ?? SLOWEST_RETRY_MS));
    const response: Pick<Response, "ok"> | undefined = await api.project.$get().catch(() => undefined);
    if (response?.ok) return connect(failures + 1);
    useConnection.setState(response ? "locked" : "disconnected", true);
  }
}

connect(0);
