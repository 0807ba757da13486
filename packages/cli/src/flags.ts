import { InvalidArgumentError } from "commander";
import type { Flag } from "./command.ts";

export const JSON_FLAG: Flag = { flag: "--json", help: "print JSON, and nothing else, on stdout" };

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number, ${range}.`);
  };
}

export function dollars(text: string): number {
  if (!/^\$?(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError("Give US dollars, such as 2.50.");
  return Number(text.replace("$", ""));
}

/** Collects `NAME=VALUE`. The value is all that follows the first `=`. */
export function assignments(text: string, previous: Record<string, string> = {}): Record<string, string> {
  const equals = text.indexOf("=");
  if (equals < 1) throw new InvalidArgumentError("Write it as NAME=VALUE.");
  return { ...previous, [text.slice(0, equals)]: text.slice(equals + 1) };
}

export function repeated(text: string, previous: string[] = []): string[] {
  return [...previous, text];
}

export function age(text: string): number {
  const [, count, unit] = /^(\d+)([mhd]?)$/.exec(text) ?? [];
  if (!count) throw new InvalidArgumentError("Give days, hours or minutes, such as 30d, 12h or 5m.");
  return Number(count) * 60_000 * (unit === "m" ? 1 : unit === "h" ? 60 : 24 * 60);
}
