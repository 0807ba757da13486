import { findCommand, isEnabled, runCommand } from "../commands/registry.ts";
import type { MenuItem } from "../ui/Menu.tsx";

const SECTIONS = [
  ["run.to", "run.from"],
  [
    "cell.title",
    "insert.above",
    "insert.below",
    "cell.duplicate",
    "cell.copy",
    "cell.cut",
    "cell.paste",
    "cell.move-up",
    "cell.move-down",
  ],
  ["cell.wrap-parallel", "cell.wrap-group", "cell.wrap-each", "cell.wrap-loop", "cell.unwrap"],
  ["cell.delete"],
];

/** The commands that apply to the selection now. */
export function cellMenu(): MenuItem[] {
  return SECTIONS.flatMap((ids): MenuItem[] => {
    const items = ids.flatMap((id) => {
      const command = findCommand(id);
      if (!command || !isEnabled(command)) return [];
      return { label: command.title, keys: command.keys?.[0], danger: id === "cell.delete", run: () => runCommand(id) };
    });
    return items.length > 0 ? ["separator", ...items] : [];
  }).slice(1);
}
