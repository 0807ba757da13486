import { expect, test, vi } from "vitest";
import { Session } from "./session.ts";

test("a call that is cancelled while its run is being prepared starts nothing", async () => {
  const prepared = { start: vi.fn() };
  const answer = await new Session(undefined, "/project").carryOut(prepared, undefined, AbortSignal.abort());
  expect(answer).toMatchObject({ problems: [{ code: "cancelled" }] });
  expect(prepared.start).not.toHaveBeenCalled();
});
