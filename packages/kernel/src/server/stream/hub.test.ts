import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { EventHub } from "./hub.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function listen(hub, cursor?) {
  const client = {
    frames: [] as any[],
    reading: true,
    resume: () => {},
    heard: () => client.frames.flatMap(({ messages }) => messages.map(({ data }) => data)),
    stop: () => {},
  };
  client.stop = hub.listen(cursor, (frame, done) => {
    client.frames.push(JSON.parse(frame));
    if (client.reading) done();
    else client.resume = done;
  });
  return client;
}

test("a message goes out at once when idle, and a flood in batches of 50 ms with none lost", () => {
  const hub: any = new EventHub();
  const client = listen(hub);
  hub.publish("n", 0);
  vi.advanceTimersByTime(0);
  expect(client.heard()).toEqual([0]);

  for (let n = 1; n < 2000; n++) {
    hub.publish("n", n);
    vi.advanceTimersByTime(1);
  }
  vi.advanceTimersByTime(50);
  expect(client.heard()).toEqual(Array.from({ length: 2000 }, (_, n) => n));
  expect(client.frames.length).toBeGreaterThan(38);
  expect(client.frames.length).toBeLessThan(52);
});

test("a client that comes back gets what it missed, and one from another kernel is told to start afresh", () => {
  const hub: any = new EventHub();
  const first = listen(hub);
  first.stop();
  hub.publish("n", 1);
  const { cursor } = first.frames[0];
  expect(listen(hub, cursor).frames).toEqual([{ cursor: expect.any(String), messages: [{ topic: "n", data: 1 }] }]);
  expect(listen(new EventHub(), cursor).frames[0].missed).toBe(true);
});

test("a client that stops reading is sent nothing more, holds up nobody, and starts afresh later", () => {
  const hub: any = new EventHub();
  const [stalled, lively] = [listen(hub), listen(hub)];
  stalled.reading = false;
  for (let n = 0; n < 100; n++) {
    hub.publish("n", "x".repeat(100_000));
    vi.advanceTimersByTime(50);
  }
  expect(stalled.heard()).toHaveLength(1);
  expect(lively.heard()).toHaveLength(100);

  stalled.resume();
  vi.advanceTimersByTime(50);
  expect(stalled.frames.at(-1)).toMatchObject({ missed: true, messages: [] });
});
