import { expect, onTestFinished, test, vi } from "vitest";
import { whenDue } from "./schedules.ts";

test("a kernel that wakes late names the time that was due, so another's run of it is recognised", async () => {
  vi.useFakeTimers({ now: new Date(2030, 0, 1, 6, 59, 50) });
  onTestFinished(() => vi.useRealTimers());
  const times = [];
  const job = whenDue("0 7 * * *", async (due) => void times.push(due), expect.unreachable);
  vi.setSystemTime(new Date(2030, 0, 1, 7, 0, 3));
  await vi.advanceTimersByTimeAsync(10_000);
  job.stop();
  expect(times).toEqual([new Date(2030, 0, 1, 7)]);
});
