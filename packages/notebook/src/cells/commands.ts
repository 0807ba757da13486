import { isContainer, KIND_NAMES, KINDS } from "@lanebook/document";
import { openOverlay, type Spot } from "../app/overlay.ts";
import { togglePreference } from "../app/preferences.ts";
import type { Command } from "../commands/registry.ts";
import type { OpenDocument } from "../document/store.ts";
import {
  deleteSelection,
  duplicateSelection,
  moveSelectionTo,
  nextSpot,
  unwrapSelection,
  wrapSelection,
} from "./actions.ts";
import { copySelection, hasCopied, pasteCopied } from "./clipboard.ts";
import { insertKind, openInsertMenu, startEditing } from "./insertion.ts";
import { extendSelection, selectionOf, siblingOf, spotBefore, spotBelow } from "./selection.ts";

type Details = Omit<Command, "id" | "title" | "group" | "run">;

const commandsOf =
  (group: string, shared: Details = {}) =>
  (id: string, title: string, run: () => unknown, details: Details = {}): Command => ({
    id,
    title,
    group,
    run,
    ...shared,
    ...details,
  });

function editCommands(doc: OpenDocument): Command[] {
  const edit = commandsOf("Edit");
  const view = commandsOf("View");
  return [
    // Enabled even with nothing to undo, or the keys would reach the browser's own undo.
    edit("edit.undo", "Undo", () => doc.undo(), { keys: ["Mod+Z", "Z"] }),
    edit("edit.redo", "Redo", () => doc.redo(), { keys: ["Mod+Shift+Z", "Shift+Z", "Mod+Y"] }),
    edit("edit.settings", "Edit inputs, variables and budget", () => openOverlay({ type: "settings" })),
    view("view.source", "Toggle the Source view", () => doc.toggleView(), { keys: ["Mod+Shift+E"] }),
    view("view.graph", "Toggle the graph", () => togglePreference("panel"), { keys: ["G"] }),
    view("view.problems", "Show problems", () => openOverlay({ type: "problems" }), {
      keys: ["F8"],
      scope: "anywhere",
    }),
  ];
}

function selectCommands(doc: OpenDocument): Command[] {
  const select = commandsOf("Select", {
    hidden: true,
    scope: "command-mode",
    enabled: () => doc.getState().view === "blocks",
  });
  function step(direction: -1 | 1): void {
    const { focus, places } = doc.getState();
    const next = focus ? doc.neighbour(focus.key, direction) : places.find(({ node }) => node.text);
    if (next?.node.text) doc.selectBlock(next.node.key);
  }
  function extend(direction: -1 | 1): void {
    const from = doc.focusedPlace();
    const next = from && siblingOf(doc, from, direction);
    if (next) extendSelection(doc, next.node.key);
  }
  function all(): void {
    doc.selectSpan({ start: doc.getState().places.find(({ node }) => node.text)?.span.start ?? 0, end: Infinity });
  }
  function edit(): void {
    const { focus, places } = doc.getState();
    if (focus?.editing) doc.refocus();
    else doc.focusBlock(focus?.key ?? places[0]?.node.key ?? "");
  }
  function leave(): void {
    const { focus, selected } = doc.getState();
    if (!doc.focusedPlace()) doc.blur();
    else if (focus && (selected.length > 1 || focus.stay || focus.editing)) doc.selectBlock(focus.key);
  }
  return [
    select("select.next", "Next block", () => step(1), { keys: ["J", "ArrowDown"] }),
    select("select.previous", "Previous block", () => step(-1), { keys: ["K", "ArrowUp"] }),
    select("select.extend-down", "Extend downwards", () => extend(1), { keys: ["Shift+J", "Shift+ArrowDown"] }),
    select("select.extend-up", "Extend upwards", () => extend(-1), { keys: ["Shift+K", "Shift+ArrowUp"] }),
    select("select.all", "Select all", all, { keys: ["Mod+A"] }),
    select("select.past-prose", "From prose, go to the next cell", () => doc.advance(), {
      keys: ["Shift+Enter"],
      enabled: () => doc.focusedPlace()?.node.type === "prose",
    }),
    select("select.edit", "Edit the block", edit, { keys: ["Enter"] }),
    select("select.leave", "Leave the editor", leave, { keys: ["Escape"] }),
  ];
}

function insertCommands(doc: OpenDocument): Command[] {
  const insert = commandsOf("Insert", { enabled: () => doc.getState().view === "blocks" });
  function above(): Spot {
    const first = selectionOf(doc)?.first;
    return first ? spotBefore(doc, first) : spotBelow(doc);
  }
  return [
    insert("insert.menu", "Insert…", () => openInsertMenu(doc, spotBelow(doc)), { keys: ["/"], hidden: true }),
    insert("insert.above", "Insert a shell cell above", () => insertKind(doc, above(), "shell"), { keys: ["A"] }),
    insert("insert.below", "Insert a shell cell below", () => insertKind(doc, spotBelow(doc), "shell"), {
      keys: ["B"],
    }),
    insert("insert.text", "Write text below", () => doc.focusBlock(spotBelow(doc).key, "end"), { keys: ["M"] }),
    ...KIND_NAMES.filter((kind) => kind !== "shell").map((kind) =>
      insert(`insert.${kind}`, `Insert ${KINDS[kind].label} cell`, () => {
        insertKind(doc, spotBelow(doc), kind);
        startEditing(doc);
      }),
    ),
  ];
}

function cellCommands(doc: OpenDocument): Command[] {
  const command = commandsOf("Cells", {
    scope: "command-mode",
    enabled: () => Boolean(selectionOf(doc)?.first.node.text),
  });
  const onCell = { enabled: () => Boolean(doc.focusedCell()) };
  const key = (): string => doc.getState().focus?.key ?? "";
  const move = (direction: -1 | 1, word: string, arrow: string): Command =>
    command(
      `cell.move-${word}`,
      `Move ${word}`,
      () => {
        const spot = nextSpot(doc, direction);
        if (spot) moveSelectionTo(doc, spot);
      },
      { keys: [`Alt+${arrow}`, `Mod+Shift+${arrow}`], enabled: () => Boolean(nextSpot(doc, direction)) },
    );
  function cut(): void {
    copySelection(doc);
    deleteSelection(doc);
  }
  return [
    command("cell.options", "Edit options", () => openOverlay({ type: "options", key: key() }), {
      keys: ["O"],
      ...onCell,
    }),
    command("cell.title", "Edit the title", () => doc.focusBlock(key(), "title"), { keys: ["T", "F2"], ...onCell }),
    command("cell.duplicate", "Duplicate", () => duplicateSelection(doc), { keys: ["Mod+D"] }),
    command("cell.copy", "Copy as markdown", () => copySelection(doc), { keys: ["C"] }),
    command("cell.cut", "Cut", cut, { keys: ["X"] }),
    command("cell.paste", "Paste below", () => pasteCopied(doc), {
      keys: ["V"],
      enabled: () => hasCopied() && doc.getState().view === "blocks",
    }),
    move(-1, "up", "ArrowUp"),
    move(1, "down", "ArrowDown"),
    ...KIND_NAMES.filter(isContainer).map((kind) =>
      command(`cell.wrap-${kind}`, `Wrap in ${KINDS[kind].label}`, () => wrapSelection(doc, kind)),
    ),
    command("cell.unwrap", "Unwrap its cells", () => unwrapSelection(doc), {
      enabled: () => isContainer(selectionOf(doc)?.first.cell?.kind ?? "shell"),
    }),
    command("cell.delete", "Delete", () => deleteSelection(doc), { keys: ["D D", "Delete"] }),
  ];
}

export function documentCommands(doc: OpenDocument): Command[] {
  return [cellCommands, insertCommands, editCommands, selectCommands].flatMap((commands) => commands(doc));
}
