import { formatCost, formatDuration } from "../wording/amounts.ts";
import type { Estimate } from "./estimate.ts";

/** `about $0.12, about 3m 05s`, `cost unknown, at least 4.2s` */
export function formatEstimate({ costUsd, costIncomplete, durationMs, durationIncomplete }: Estimate): string {
  const cost =
    costUsd === null
      ? "cost unknown"
      : costUsd === 0
        ? "no AI cost"
        : `${hedge(costIncomplete)} ${formatCost(costUsd)}`;
  const time = durationMs === null ? "time unknown" : `${hedge(durationIncomplete)} ${roughly(durationMs)}`;
  return `${cost}, ${time}`;
}

const roughly = (ms: number): string => formatDuration(ms).replace(/ 00[sm]$|\.0(?=s$)/, "");

const hedge = (incomplete: boolean): string => (incomplete ? "at least" : "about");

/** What the figures rest on, where that is not simply the history of each cell. */
export function estimateCaveats({ costIncomplete, durationIncomplete, declared, assumed }: Estimate): string[] {
  return [
    ...(costIncomplete || durationIncomplete ? ["some cells have no history yet"] : []),
    ...(declared ? ["the time is the frontmatter's"] : []),
    ...(assumed.length > 0 ? [`with as many items or rounds as before in ${assumed.join(", ")}`] : []),
  ];
}
