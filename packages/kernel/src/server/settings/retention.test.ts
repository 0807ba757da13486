import { afterEach, expect, test, vi } from "vitest";
import { updateSettings } from "../../project/settings.ts";
import { startRun } from "../../store/testing/recorded-run.ts";
import { temporaryStore } from "../../store/testing/temporary.ts";
import { applyRetention, keepRetention } from "./retention.ts";

const DAY_MS = 24 * 60 * 60_000;
const daysAgo = (days) => ({ at: Date.now() - days * DAY_MS });

afterEach(() => vi.useRealTimers());

test("without the setting, nothing goes", async () => {
  const store = temporaryStore();
  const { id } = startRun(store, daysAgo(4000)).end();
  expect(await applyRetention(store)).toBe(0);
  expect(store.summary(id)).toBeDefined();
});

test("old runs go at the start and then daily, and live and parked ones never", async () => {
  const store = temporaryStore();
  await updateSettings(store.home, { retentionDays: 7 });
  const runs = {
    old: startRun(store, daysAgo(8)).end(),
    elsewhere: startRun(store, { ...daysAgo(8), project: "/other" }).end("failed"),
    live: startRun(store, daysAgo(8)),
    parked: startRun(store, daysAgo(8)).end("waiting"),
    ageing: startRun(store, daysAgo(6.5)).end(),
    young: startRun(store, daysAgo(1)).end(),
  };
  const left = () => Object.keys(runs).filter((name) => store.summary(runs[name].id));
  const cleanUps = [];
  const fault = vi.fn();
  vi.useFakeTimers();
  keepRetention({ store, fault, onClose: (cleanUp) => cleanUps.push(cleanUp) });

  await vi.advanceTimersByTimeAsync(DAY_MS * 0.9);
  expect(left()).toEqual(["live", "parked", "ageing", "young"]);
  await vi.advanceTimersByTimeAsync(DAY_MS * 0.2);
  expect(left()).toEqual(["live", "parked", "young"]);
  await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
  expect(fault).not.toHaveBeenCalled();
});
