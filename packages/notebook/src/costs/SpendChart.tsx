import { formatCost } from "@lanebook/engine";
import { type ReactNode, useState } from "react";
import { labelOf, type Period, scaleFor } from "./periods.ts";

const MOST_LABELS = 7;

/** Models in their order of cost. Those past the last colour share it. */
const COLOURS = ["--kind-parallel", "--kind-ai", "--kind-shell", "--kind-loop", "--kind-each", "--text-faint"];
export const colourAt = (rank: number): string => `var(${COLOURS[Math.min(rank, COLOURS.length - 1)]})`;

function describe(period: Period): string {
  const models = [...period.models].map(
    ([model, usd]) => `${model} ${formatCost(usd, usd === 0 && period.incomplete)}`,
  );
  return [`${labelOf(period)}: ${formatCost(period.costUsd, period.incomplete)}`, ...models].join(" · ");
}

/** A column for each period, stacked by model. A question mark tops one of which the whole cost is not known. */
export function SpendChart({ periods, models }: { periods: Period[]; models: string[] }): ReactNode {
  const [pointed, point] = useState<string>();
  const scale = scaleFor(Math.max(...periods.map(({ costUsd }) => costUsd)));
  const share = (usd: number): string => `${(100 * usd) / (scale.at(-1) ?? 1)}%`;
  const labelEvery = Math.ceil(periods.length / MOST_LABELS);
  const isSpent = ({ costUsd, incomplete }: Period): boolean => costUsd > 0 || incomplete;
  const told = periods.find(({ name }) => name === pointed) ?? periods.findLast(isSpent);
  return (
    <figure className="spend-chart">
      <div className="spend-plot">
        {scale.map((usd) => (
          <span key={usd} className="spend-line" style={{ bottom: share(usd) }} aria-hidden>
            <span>{formatCost(usd)}</span>
          </span>
        ))}
        {periods.map((period, index) => (
          <div
            key={period.name}
            className="spend-column"
            role="img"
            aria-label={describe(period)}
            aria-current={period === told || undefined}
            data-period={period.name}
            tabIndex={isSpent(period) ? 0 : undefined}
            onPointerEnter={() => point(period.name)}
            onFocus={() => point(period.name)}
          >
            {models.map((model, rank) => {
              const usd = period.models.get(model) ?? 0;
              return usd > 0 && <i key={model} style={{ height: share(usd), background: colourAt(rank) }} />;
            })}
            {period.incomplete && <b>?</b>}
            {(periods.length - 1 - index) % labelEvery === 0 && <span className="spend-label">{labelOf(period)}</span>}
          </div>
        ))}
      </div>
      <figcaption className="truncate">{told && describe(told)}</figcaption>
    </figure>
  );
}
