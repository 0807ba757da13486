const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export const SHELL_NAME = /^[A-Za-z_]\w*$/;
export const SHELL_NAME_RULE = "Use ASCII letters, digits and `_`, and do not start with a digit.";

/** Milliseconds, from `500ms`, `1.5s`, `1h30m` or a bare number of seconds. */
export function parseDuration(text: string): number | undefined {
  const typed = text.trim().toLowerCase();
  if (typed.length > 40) return undefined;
  if (/^\d*\.?\d+$/.test(typed)) return Math.round(Number(typed) * 1000);
  const parts = [...typed.matchAll(/(\d*\.?\d+) *(ms|s|m|h) */gy)];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== typed) return undefined;
  return Math.round(parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNITS[unit] ?? 0), 0));
}

export function parseNumber(text: string): number | undefined {
  const number = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(text.trim()) ? Number(text) : NaN;
  return Number.isFinite(number) ? number : undefined;
}

export function parseBoolean(text: string): boolean | undefined {
  const typed = text.trim().toLowerCase();
  if (typed === "true" || typed === "yes" || typed === "on") return true;
  return typed === "false" || typed === "no" || typed === "off" ? false : undefined;
}

/** Items on lines of their own, or else between commas that no bracket encloses. A JSON list gives its items. */
export function parseList(text: string): string[] {
  const parts = jsonList(text) ? [text] : text.includes("\n") ? text.split("\n") : splitAtCommas(text);
  return parts.flatMap((part) => jsonList(part) ?? part.trim()).filter((part) => part !== "");
}

function splitAtCommas(text: string): string[] {
  const parts: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: mark, index } of text.matchAll(/[,()[\]{}]/g)) {
    if (mark !== ",") depth = Math.max(0, depth + ("([{".includes(mark) ? 1 : -1));
    else if (depth === 0) {
      parts.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...parts, text.slice(start)];
}

function jsonList(text: string): string[] | undefined {
  const value = /^\s*\[\s*["\]]/.test(text) ? parseJson(text) : undefined;
  return Array.isArray(value) && value.every((item) => typeof item === "string") ? value : undefined;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
