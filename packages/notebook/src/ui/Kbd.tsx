import type { ReactNode } from "react";

const MAC = navigator.userAgent.includes("Mac");
const SYMBOLS: Record<string, string> = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
  ...(MAC ? { Mod: "⌘", Alt: "⌥", Shift: "⇧" } : { Mod: "Ctrl" }),
};

/** `keys` is spelt as in a command: "Mod+Shift+Z", or "D D" for one after the other. */
export function Kbd({ keys, spoken }: { keys: string; spoken?: boolean }): ReactNode {
  return (
    <kbd aria-hidden={!spoken}>
      {keys
        .split("+")
        .map((key) => SYMBOLS[key] ?? key)
        .join(MAC ? "" : "+")}
    </kbd>
  );
}
