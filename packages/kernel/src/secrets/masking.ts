export const MASK = Buffer.from("***");

/** Below this length, a piece or an encoding of a secret is too likely to be ordinary text. */
const SHORTEST_DERIVED = 8;

/** The ways in which programs print a secret. */
export function spellingsOf(secret: string): string[] {
  const value = secret.trim();
  if (!value) return [];
  const quoted = [
    value.replaceAll("\n", "\r\n"),
    JSON.stringify(value).slice(1, -1),
    // As `set -x` and `export -p` print it.
    value.replaceAll("'", "'\\''"),
    value.replace(/["$`\\]/g, "\\$&"),
  ];
  // The lines of a key get indented and prefixed. Its armour is the same for every key.
  const lines = value.split("\n").map((line) => line.trim());
  const pieces = lines.filter((line) => line.length >= SHORTEST_DERIVED && !line.startsWith("-----"));
  if (value.length < SHORTEST_DERIVED) return [value, ...quoted];
  const bytes = Buffer.from(value);
  // Base64 depends on what comes before, as in `user:TOKEN`. These are the characters that the secret alone decides.
  const base64 = [0, 1, 2].map((skip) => bytes.toString("base64", skip, bytes.length - ((bytes.length - skip) % 3)));
  return [
    value,
    ...quoted,
    ...pieces,
    encodeURIComponent(bytes.toString()),
    bytes.toString("base64"),
    ...base64.filter((text) => text.length >= SHORTEST_DERIVED),
  ];
}

type Range = [start: number, end: number];

/** Where the patterns are, in order, with those that overlap joined. */
function occurrences(bytes: Buffer, patterns: readonly Buffer[]): Range[] {
  const found: Range[] = [];
  for (const pattern of patterns) {
    for (let at = bytes.indexOf(pattern); at >= 0; at = bytes.indexOf(pattern, at + pattern.length)) {
      found.push([at, at + pattern.length]);
    }
  }
  const joined: Range[] = [];
  for (const range of found.sort((a, b) => a[0] - b[0])) {
    const last = joined.at(-1);
    if (last && range[0] < last[1]) last[1] = Math.max(last[1], range[1]);
    else joined.push(range);
  }
  return joined;
}

/** The first place from which the rest of `bytes` could still grow into a pattern. */
function undecidedFrom(bytes: Buffer, patterns: readonly Buffer[]): number {
  let from = bytes.length;
  for (const pattern of patterns) {
    const first = pattern.readUInt8(0);
    let at = bytes.indexOf(first, Math.max(0, bytes.length - pattern.length + 1));
    while (at >= 0 && at < from && pattern.compare(bytes, at, bytes.length, 0, bytes.length - at) !== 0) {
      at = bytes.indexOf(first, at + 1);
    }
    if (at >= 0 && at < from) from = at;
  }
  return from;
}

export interface Masked {
  bytes: Buffer;
  /** What each mask stands for, by its offset in `bytes`. */
  hidden: { at: number; original: Buffer }[];
  /** The end of the input, which may be the start of a secret. It goes in front of the next chunk. */
  rest: Buffer;
}

const NOTHING = Buffer.alloc(0);

export function maskBytes(input: Buffer, patterns: readonly Buffer[], { more }: { more: boolean }): Masked {
  if (patterns.length === 0) return { bytes: input, hidden: [], rest: NOTHING };
  let until = more ? undecidedFrom(input, patterns) : input.length;
  const parts: Buffer[] = [];
  const hidden: Masked["hidden"] = [];
  let read = 0;
  let written = 0;
  for (const [start, end] of occurrences(input, patterns)) {
    if (end > until) {
      until = Math.min(until, start);
      break;
    }
    parts.push(input.subarray(read, start), MASK);
    hidden.push({ at: written + start - read, original: input.subarray(start, end) });
    written += start - read + MASK.length;
    read = end;
  }
  const last = input.subarray(read, until);
  return { bytes: parts.length > 0 ? Buffer.concat([...parts, last]) : last, hidden, rest: input.subarray(until) };
}
