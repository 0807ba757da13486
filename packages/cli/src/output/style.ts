import type { CellStatus, RunStatus } from "@lanebook/engine";

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 };

export type Colour = keyof typeof CODES;
export type Style = Record<Colour, (text: string) => string> & { coloured: boolean };

export function styleFor(stream: NodeJS.WriteStream): Style {
  const coloured = Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  const painters = Object.entries(CODES).map(([name, code]) => [
    name,
    (text: string) => (coloured && text ? `\x1b[${code}m${text}\x1b[${code < 30 ? 22 : 39}m` : text),
  ]);
  return { ...Object.fromEntries(painters), coloured };
}

export const STATUS_LOOKS: Record<CellStatus | RunStatus, { icon: string; colour: Colour }> = {
  pending: { icon: "·", colour: "dim" },
  running: { icon: "●", colour: "blue" },
  waiting: { icon: "?", colour: "magenta" },
  succeeded: { icon: "✓", colour: "green" },
  failed: { icon: "✗", colour: "red" },
  "over-budget": { icon: "✗", colour: "red" },
  skipped: { icon: "-", colour: "dim" },
  blocked: { icon: "⊘", colour: "yellow" },
  cancelled: { icon: "■", colour: "yellow" },
  interrupted: { icon: "!", colour: "yellow" },
};

/** `✓ succeeded` */
export function statusBadge(status: CellStatus | RunStatus, style: Style): string {
  const { icon, colour } = STATUS_LOOKS[status];
  return style[colour](`${icon} ${status}`);
}
