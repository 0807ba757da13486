import type { Pipeline } from "@lanebook/document";
import { type Estimate, formatCost, formatEstimate } from "@lanebook/engine";

/** The first heading, which stands above the first cell, or else `name`. */
export function titleOf({ source, blocks, cells }: Pipeline, name: string): string {
  const start = blocks[0]?.type === "frontmatter" ? blocks[0].span.end : 0;
  return /^# +(.{1,200})/m.exec(source.slice(start, cells[0]?.span.start).split("```")[0] ?? "")?.[1] ?? name;
}

/** Until a template has run here, its budget is all that can be said of its cost. */
export function estimateLine(estimate: Estimate | undefined, { frontmatter: { budget } }: Pipeline): string {
  if (!estimate) return "It has errors";
  const line = formatEstimate(estimate);
  const told = budget === undefined ? line : line.replace("cost unknown", `budget ${formatCost(budget)}`);
  return told.charAt(0).toUpperCase() + told.slice(1);
}
