// The measure builds large Unicode classes as it loads, so a piped run must not import this file.
import measure from "fast-string-truncated-width";

export function widthOf(text: string): number {
  return measure(text).width;
}

export function truncate(text: string, limit: number): string {
  const { index, truncated } = measure(text, { limit, ellipsis: "…" });
  if (!truncated) return text;
  return `${text.slice(0, index)}…${text.includes("\x1b") ? "\x1b[0m" : ""}`;
}

/** For plain text that differs at its end, as the keys of items do. */
export function truncateStart(text: string, limit: number): string {
  const backwards = (forwards: string): string => [...forwards].reverse().join("");
  return widthOf(text) <= limit ? text : backwards(truncate(backwards(text), limit));
}

export function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

/** Aligned rows, less the columns that are empty below the header. On a terminal the last column is cut to fit. */
export function table(header: string[], rows: string[][], paintHeader: (text: string) => string): string {
  const kept = [...header.keys()].filter((column) => rows.some((row) => row[column]));
  const all = [header.map(paintHeader), ...rows].map((row) => kept.map((column) => row[column] ?? ""));
  const widths = kept.map((_, column) => all.reduce((most, row) => Math.max(most, widthOf(row[column] ?? "")), 0));
  const before = widths.slice(0, -1).reduce((sum, width) => sum + width + 2, 0);
  const room = Math.max(24, (process.stdout.columns || Infinity) - before);
  const fit = (text: string, column: number): string =>
    column === kept.length - 1 ? truncate(text, room) : pad(text, widths[column] ?? 0);
  return all.map((row) => row.map(fit).join("  ").trimEnd()).join("\n");
}
