import { inertLine } from "../output/inert.ts";
import type { Style } from "../output/style.ts";

export interface MenuEntry<T> {
  /** What can be typed for it. The first is shown. */
  words: string[];
  label: string;
  value: T;
}

/** Entries that answer to their number or their name. Names that are numbers themselves get no other. */
export function numbered<T>(names: string[], valueOf: (name: string) => T): MenuEntry<T>[] {
  const hasNumbers = names.some((name) => /^\d+$/.test(name));
  return names.map((name, index) => ({
    words: hasNumbers ? [name] : [String(index + 1), name],
    label: name,
    value: valueOf(name),
  }));
}

/** An exact word wins over one in another case, and an earlier entry over a later one. */
export function pick<T>(menu: MenuEntry<T>[], typed: string): T | undefined {
  const find = (spell: (word: string) => string): MenuEntry<T> | undefined =>
    menu.find(({ words }) => words.some((word) => spell(word) === spell(typed)));
  return (find(String) ?? find((word) => word.toLowerCase()))?.value;
}

/** The word to show for each entry: its first that no earlier entry has taken. */
export function shownWords<T>(menu: MenuEntry<T>[]): string[] {
  return menu.map(({ words, value }) => inertLine(words.find((word) => pick(menu, word) === value) ?? ""));
}

export function menuLines<T>(menu: MenuEntry<T>[], style: Style): string {
  const words = shownWords(menu);
  const width = Math.max(...words.map(({ length }) => length));
  return menu
    .map(({ label }, index) => `  ${style.bold(words[index]?.padEnd(width) ?? "")}  ${inertLine(label)}`)
    .join("\n");
}
