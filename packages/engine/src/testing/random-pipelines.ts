import { createHash } from "node:crypto";
import { parsePipeline } from "@lanebook/document";
import { outline } from "./rig.ts";

/** A number below `bound`. */
export type Roll = (bound: number) => number;

export function hash(...parts: unknown[]): number {
  return createHash("md5").update(parts.join()).digest().readUInt32LE();
}

export function dice(seed: unknown): Roll {
  let rolls = 0;
  return (bound) => hash(seed, rolls++) % bound;
}

/** The outline of a valid pipeline with every kind of cell, edge and container. */
export function randomOutline(roll: Roll): string {
  let count = 0;
  const chance = (percent: number): boolean => roll(100) < percent;
  const pick = (ids: string[]): string => ids[roll(ids.length)] ?? "";

  /** `seen` holds the earlier cells that these may name. It gains those of these that later cells may name. */
  const cells = (depth: number, seen: string[], inOrder: boolean): string[] => {
    const lines: string[] = [];
    const ordinary: string[] = [];
    const drafts: string[] = [];
    for (let left = 1 + roll(depth === 0 ? 7 : 3); left > 0; left--) {
      const id = `c${count++}`;
      const container = depth < 3 && chance(25);
      const kind = container
        ? pick(["group", "parallel", "each", "loop"])
        : pick(["shell", "shell", "shell", "shell", "ai", "ai", "approval"]);
      const options: string[] = [];
      const handler = ordinary.length > 0 && kind !== "approval" && chance(18);
      if (handler) options.push(`on=${pick(["failure", "failure", "always"])}`);
      if (seen.length > 0 && chance(25)) options.push(`needs=${[...new Set([pick(seen), pick(seen)])].join(",")}`);
      else if (!handler && chance(10)) options.push("needs=none");
      else if (!handler && inOrder && drafts.length > 0 && (kind === "ai" || kind === "approval") && chance(50)) {
        options.push(`critiques=${drafts.splice(roll(drafts.length), 1).join("")}`);
      }
      if (chance(8)) options.push(chance(50) ? "if=false" : "manual");
      if (chance(15)) options.push("allow-failure");
      if (kind === "each") options.push(`over="${pick(["[]", "['a']", "['a', 'b', 'a']"])}"`);
      if ((kind === "each" || kind === "parallel") && chance(30)) options.push(`concurrency=${1 + roll(2)}`);

      const inside = container ? [...seen] : [];
      const firstInner = `c${count}`;
      const nested = container ? cells(depth + 1, inside, kind !== "parallel") : [];
      if (kind === "loop")
        options.push("max=3", ...(chance(70) ? [`until="${firstInner}.status == 'succeeded'"`] : []));
      const body = !container && seen.length > 0 && chance(30) ? ` | echo \${${pick(seen)}.output:-none}` : "";
      lines.push(`${"  ".repeat(depth)}${kind} ${[id, ...options].join(" ")}${body}`, ...nested);
      seen.push(id, ...(kind === "each" ? [] : inside.filter((inner) => !seen.includes(inner))));
      if (!handler) ordinary.push(id);
      if (!handler && kind !== "approval" && !/manual|if=/.test(options.join())) drafts.push(id);
    }
    return lines;
  };

  for (;;) {
    const text = cells(0, [], true).join("\n");
    if (parsePipeline(outline(text)).diagnostics.every(({ severity }) => severity !== "error")) return text;
  }
}
