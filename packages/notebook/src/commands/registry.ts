import { useEffect } from "react";
import { create } from "zustand";

export interface Command {
  id: string;
  title: string;
  /** Its heading in the palette and the list of keys. */
  group: string;
  /** "Mod+Shift+Z", where Mod is Ctrl or ⌘; "D D" is one key after the other. The first is the one shown. */
  keys?: string[];
  /** Where its keys work. `command-mode`, the default for keys without Mod, is outside any field or editor. */
  scope?: "anywhere" | "command-mode";
  /** Left out of the palette. */
  hidden?: boolean;
  enabled?: () => boolean;
  run: () => unknown;
}

export const useRegistry = create<{ commands: Command[] }>(() => ({ commands: [] }));

/** Returns the function that takes them away again. */
export function registerCommands(added: Command[]): () => void {
  useRegistry.setState(({ commands }) => ({ commands: [...commands, ...added] }));
  const own = new Set(added);
  return () => useRegistry.setState(({ commands }) => ({ commands: commands.filter((command) => !own.has(command)) }));
}

/** Offers the commands while the component is mounted. */
export function useCommands(commands: Command[]): void {
  useEffect(() => registerCommands(commands), [commands]);
}

export function isEnabled(command: Command): boolean {
  return command.enabled?.() ?? true;
}

export function findCommand(id: string): Command | undefined {
  return useRegistry.getState().commands.find((command) => command.id === id);
}

export function runCommand(id: string): void {
  const command = findCommand(id);
  if (command && isEnabled(command)) command.run();
}

/** Run is not first, or Enter in a palette that has just opened would start something. */
const GROUP_ORDER = ["Cells", "Insert", "Run", "Edit", "Select", "File", "View"];

/** The same order whichever feature registered first. Groups that are not in `GROUP_ORDER` come last. */
export function byGroup(commands: Command[]): Map<string, Command[]> {
  const names = new Set([...GROUP_ORDER, ...commands.map(({ group }) => group)]);
  const groups = [...names].map((name) => [name, commands.filter(({ group }) => group === name)] as const);
  return new Map(groups.filter(([, members]) => members.length > 0));
}
