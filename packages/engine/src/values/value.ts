import { isLosslessNumber, type LosslessNumber, parse, stringify } from "lossless-json";
import type { Reason } from "../run/result.ts";

/** Text, or a part of some JSON. Numbers keep their digits, so a long id or `1.10` arrives as it was written. */
export type Value = string | number | boolean | null | LosslessNumber | Value[] | { [key: string]: Value };

/** Why there is no value. A class, so that no JSON can pass for one. */
export class Gap {
  /**
   * - `missing`: the cell did not run, or the path leads nowhere. A fallback fills it.
   * - `absent`: a partial run left the cell out, and no earlier run has its result. A fallback fills it.
   * - `unknown`: in a rehearsal, it would come from work that has not been done.
   * - `refused`: it is there and cannot be used.
   */
  readonly why: "missing" | "absent" | "unknown" | "refused";
  readonly message: string;
  /** The cell that would have given it. */
  readonly cell?: string;

  constructor(why: Gap["why"], message: string, cell?: string) {
    this.why = why;
    this.message = message;
    this.cell = cell;
  }

  get reason(): Reason {
    return { code: this.why === "refused" ? "bad-value" : "missing-value", message: this.message };
  }
}

export function isGap(value: unknown): value is Gap {
  return value instanceof Gap;
}

export function textOf(value: Value): string {
  return typeof value === "string" ? value : jsonOf(value);
}

export function jsonOf(value: Value): string {
  return stringify(value) ?? "null";
}

/** Models put JSON in a code fence, even when asked for nothing else. */
const FENCED = /^\s*```(?:json)?[ \t]*\r?\n(.*)\n```\s*$/is;

export function parseJson(text: string): Value | undefined {
  try {
    return parse(FENCED.exec(text)?.[1] ?? text, null, { onDuplicateKey: ({ newValue }) => newValue }) as Value;
  } catch {
    return undefined;
  }
}

export function numberOf(value: Value): number | undefined {
  if (typeof value === "number") return value;
  if (isLosslessNumber(value) && !Array.isArray(value)) return Number(value.value);
  return typeof value === "string" && /^\s*[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i.test(value)
    ? Number(value)
    : undefined;
}

export function isNumber(value: Value): value is number | LosslessNumber {
  return typeof value === "number" || isLosslessNumber(value);
}

/** Follows a path, reading text as JSON wherever the path goes into it. Absent if it leads nowhere. */
export function follow(start: Value, path: (string | number)[], parseStart = parseJson): Value | undefined {
  let value: Value | undefined = start;
  for (const [depth, step] of path.entries()) {
    if (value === undefined) break;
    const parsed: Value | undefined = typeof value === "string" ? (depth === 0 ? parseStart : parseJson)(value) : value;
    const inside: Value | undefined = parsed === undefined ? undefined : stepInto(parsed, step);
    value = inside === undefined && step === "length" && typeof value === "string" ? value.length : inside;
  }
  return value;
}

function stepInto(value: Value, step: string | number): Value | undefined {
  if (Array.isArray(value))
    return step === "length" ? value.length : typeof step === "number" ? value.at(step) : undefined;
  if (typeof value !== "object" || value === null || isNumber(value)) return undefined;
  return Object.hasOwn(value, step) ? value[step] : undefined;
}

/** A value in a message: short, and on one line. */
export function excerpt(value: Value): string {
  const json = jsonOf(typeof value === "string" ? value.slice(0, 80) : value);
  return json.length > 60 ? `${json.slice(0, 60)}…` : json;
}
