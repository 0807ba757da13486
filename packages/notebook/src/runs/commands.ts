import { insertKind, startEditing } from "../cells/insertion.ts";
import { spotBelow } from "../cells/selection.ts";
import type { Command } from "../commands/registry.ts";
import type { OpenDocument } from "../document/store.ts";
import { clearQueue, resumeShown, runSelection, stopBackground, stopRun } from "./actions.ts";
import { resumable, runsOf, stoppable } from "./pipeline-runs.ts";
import { useHoldings } from "./project.ts";
import { showPrompt } from "./prompts.ts";
import { runCell } from "./queue.ts";

/** In a note or a search, Shift+Enter means a new line or the match before, and must not run the cell again. An id is not written until its field is left. */
function isInOwnField(): boolean {
  return (
    document.activeElement?.matches(":is([data-cell-output], .run-values) :is(input, textarea), input.cell-id") ?? false
  );
}

export function runCommands(doc: OpenDocument): Command[] {
  const recent = () => runsOf(doc).store.getState().recent;
  const onCell = (run: (id: string) => void): Pick<Command, "enabled" | "run"> => ({
    enabled: () => doc.getState().view === "blocks" && doc.focusedCell() !== undefined && !isInOwnField(),
    run: () => run(doc.focusedCell()?.id ?? ""),
  });
  const commands: Omit<Command, "group">[] = [
    { id: "run.cell", title: "Run cell", keys: ["Mod+Enter"], ...onCell((id) => runCell(doc, id)) },
    {
      id: "run.cell-and-advance",
      title: "Run cell and go to the next",
      keys: ["Shift+Enter"],
      scope: "anywhere",
      ...onCell((id) => {
        runCell(doc, id);
        doc.advance();
      }),
    },
    {
      id: "run.cell-and-insert",
      title: "Run cell and insert one below",
      keys: ["Alt+Enter"],
      scope: "anywhere",
      ...onCell((id) => {
        runCell(doc, id);
        insertKind(doc, spotBelow(doc), "shell");
        startEditing(doc);
      }),
    },
    { id: "run.to", title: "Run up to here", ...onCell((to) => runSelection(doc, { to })) },
    { id: "run.from", title: "Run from here", ...onCell((from) => runSelection(doc, { from })) },
    { id: "run.stale", title: "Run what is stale", run: () => runSelection(doc, { stale: true }) },
    { id: "run.all", title: "Run all", keys: ["Mod+Shift+Enter"], run: () => runSelection(doc, {}) },
    {
      id: "run.with",
      title: "Run with options…",
      run: () => showPrompt({ kind: "start", doc, options: { selection: {} } }),
    },
    {
      id: "run.stop",
      title: "Stop",
      keys: ["I I"],
      enabled: () => stoppable(recent(), useHoldings.getState()).length > 0,
      run: () => {
        clearQueue(doc);
        const holdings = useHoldings.getState();
        for (const run of stoppable(recent(), holdings)) {
          void (holdings.lingering.includes(run.state.id) ? stopBackground(run.state.id) : stopRun(run));
        }
      },
    },
    {
      id: "run.resume",
      title: "Resume",
      enabled: () => resumable(recent()) !== undefined,
      run: () => {
        const run = resumable(recent());
        if (run) resumeShown(doc, run);
      },
    },
  ];
  return commands.map((command) => ({ ...command, group: "Run" }));
}
