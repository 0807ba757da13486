import { expect, test } from "vitest";
import { startRun } from "./testing/recorded-run.ts";
import { temporaryStore } from "./testing/temporary.ts";

test("spend since any day counts each later day once, across the ends of months and years", () => {
  const store = temporaryStore();
  const days = Array.from({ length: 100 }, (_, index) => new Date(2023, 10, 25 + index, 12).getTime());
  store.transaction(() => {
    for (const [index, at] of days.entries())
      startRun(store, { at }).start("plan", "ai").use("plan", index).finish("plan").end();
  });
  for (const [first, since] of days.entries()) {
    const expected = ((first + 99) * (100 - first)) / 2;
    const { costUsd, cells, models } = store.spend({ project: first % 2 ? "/p" : undefined, since });
    expect([costUsd, cells[0]?.costUsd, models[0]?.costUsd]).toEqual([expected, expected, expected]);
  }
});
