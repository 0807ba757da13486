import { KINDS } from "@lanebook/document";
import type { ReactNode } from "react";
import { closeOverlay } from "../app/overlay.ts";
import { kindLook } from "../cells/kinds.ts";
import { useCurrentDocument } from "../document/context.ts";
import { type Choice, Picker } from "../ui/Picker.tsx";
import { byGroup, isEnabled, useRegistry } from "./registry.ts";

export function Palette(): ReactNode {
  const doc = useCurrentDocument();
  const commands = useRegistry((state) => state.commands).filter((command) => !command.hidden && isEnabled(command));
  const choices: Choice[] = [...byGroup(commands).values()]
    .flat()
    .map((command) => ({ ...command, keys: command.keys?.[0] }));
  for (const { id, kind, title } of doc?.getState().pipeline.byId.values() ?? []) {
    choices.push({
      id: `cell:${id}`,
      title: title ?? id,
      detail: `${KINDS[kind].label} #${id}`,
      group: "Go to cell",
      ...kindLook(kind),
      run: () => doc?.revealCell(id),
    });
  }
  return (
    <Picker
      label="Commands"
      placeholder="Search commands, cells and pipelines"
      choices={choices}
      onClose={closeOverlay}
    />
  );
}
