/** `830ms`, `4.2s`, `42s`, `3m 05s`, `2h 10m` */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 9950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${twoDigits(seconds % 60)}s`;
  const minutes = Math.round(seconds / 60);
  return `${Math.floor(minutes / 60)}h ${twoDigits(minutes % 60)}m`;
}

const twoDigits = (count: number): string => String(count).padStart(2, "0");

/** `$1.20`, `$0.0042`, `at least $1.20`, `unknown`. Only a cost that is known to be nothing reads `$0.00`. */
export function formatCost(usd: number | null | undefined, incomplete = false): string {
  if (usd === null || usd === undefined || (incomplete && usd === 0)) return "unknown";
  if (usd > 0 && usd < 0.0001) return incomplete ? "unknown" : "<$0.0001";
  const amount = usd.toFixed(usd < 0.1 ? 4 : 2).replace(/(\.\d\d\d*?)0+$/, "$1");
  return `${incomplete ? "at least " : ""}$${groupThousands(amount)}`;
}

// `toLocaleString` would load the locale data, which takes longer than a short run's own work.
const groupThousands = (digits: string): string =>
  digits.replace(/^\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));

/** `1 cell`, `1,200 cells` */
export function formatCount(count: number, noun: string, plural = `${noun}s`): string {
  return `${groupThousands(String(count))} ${count === 1 ? noun : plural}`;
}

/** `512 B`, `1.5 KB`, `200 MB` */
export function formatBytes(bytes: number): string {
  const units = ["B", "KB", "MB", "GB", "TB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${units[power]}`;
}

/** `just now`, `5m ago`, `3h ago`, `12d ago` */
export function formatAge(at: number, now: number): string {
  const minutes = Math.floor((now - at) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / 1440)}d ago`;
}

/** `a, b, c and 4 more` */
export function formatSome(names: string[], most = 5): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}
