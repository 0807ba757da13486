import { expect, test } from "vitest";
import { formatAge, formatBytes, formatCost, formatCount, formatDuration } from "./amounts.ts";

test("a duration rounds into the next unit, never to 60 of its own", () => {
  expect([0, 830, 999.6, 9960, 59_600, 185_000, 3_599_600, 7_800_000].map(formatDuration).join()).toBe(
    "0ms,830ms,1.0s,10s,1m 00s,3m 05s,1h 00m,2h 10m",
  );
});

test("only a cost known to be nothing reads as zero", () => {
  expect([0, 0.00001, 0.0042, 0.05, 1.2, 1234.5, null].map((usd) => formatCost(usd)).join(" ")).toBe(
    "$0.00 <$0.0001 $0.0042 $0.05 $1.20 $1,234.50 unknown",
  );
  expect([formatCost(0, true), formatCost(1.2, true)]).toEqual(["unknown", "at least $1.20"]);
});

test("counts, sizes and ages are short", () => {
  expect([formatCount(1, "cell"), formatCount(1200, "cell")]).toEqual(["1 cell", "1,200 cells"]);
  expect([0, 1536, 200 * 2 ** 20].map(formatBytes)).toEqual(["0 B", "1.5 KB", "200 MB"]);
  expect([1e3, 3e5, 108e5, 2592e5].map((now) => formatAge(0, now))).toEqual(["just now", "5m ago", "3h ago", "3d ago"]);
});
