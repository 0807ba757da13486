import type { CellId } from "@lanebook/document";
import { formatCount, type RunStatus } from "@lanebook/engine";
import { toast } from "sonner";
import type { OpenDocument } from "../document/store.ts";
import { commitTyping } from "../document/pacing.ts";
import { clearQueue, startRun } from "./actions.ts";
import { runsOf } from "./pipeline-runs.ts";
import { holdRun, onRunChange, trackedRun } from "./tracked.ts";

const STREAM_PATIENCE_MS = 250;

/** For each document, the cell whose own run is starting or going. */
const current = new WeakMap<OpenDocument, CellId>();

/**
 * Runs one cell by itself, after those that were asked for before it, since it may need their results. A cell that
 * is edited while it waits, or that waits behind a failure, does not run.
 */
export function runCell(doc: OpenDocument, id: CellId): void {
  commitTyping();
  const { store } = runsOf(doc);
  if (current.get(doc) === id) return;
  if (current.has(doc)) store.setState(({ queued }) => ({ queued: new Map(queued).set(id, definitionOf(doc, id)) }));
  else void drain(doc, id).finally(() => current.delete(doc));
}

export function unqueue(doc: OpenDocument, id: CellId): void {
  runsOf(doc).store.setState(({ queued }) => ({ queued: new Map([...queued].filter(([other]) => other !== id)) }));
}

function definitionOf(doc: OpenDocument, id: CellId): string {
  const cell = doc.getState().pipeline.byId.get(id);
  return cell ? [cell.definition, ...cell.children.map((child) => definitionOf(doc, child.id))].join("\n") : "";
}

async function drain(doc: OpenDocument, id: CellId): Promise<void> {
  current.set(doc, id);
  const run = await startRun(doc, { selection: { only: [id] } });
  const status = run === undefined ? undefined : await pauseOf(run);

  const { queued } = runsOf(doc).store.getState();
  const [next, definition] = queued.entries().next().value ?? [];
  if (next === undefined) return;
  if (status === "succeeded" && definition === definitionOf(doc, next)) {
    unqueue(doc, next);
    return drain(doc, next);
  }
  clearQueue(doc);
  const description = status === "succeeded" ? `${next} was edited while it waited.` : `${id} has not succeeded.`;
  toast(`${formatCount(queued.size, "queued cell")} did not run`, { description });
}

/** Resolves once the run has ended or asks for an approval, which may take days. */
function pauseOf(id: string): Promise<RunStatus> {
  // The stream is about to bring a new run whole. It is fetched only if that fails to happen.
  let release: (() => void) | undefined;
  const timer = setTimeout(() => (release = holdRun(id)), STREAM_PATIENCE_MS);
  return new Promise((resolve) => {
    const look = (): void => {
      const state = trackedRun(id)?.state;
      const awaitsApproval = [...(state?.questions.values() ?? [])].some(
        ({ question }) => question.kind === "approval",
      );
      if (!state || (state.status === "running" && !awaitsApproval)) return;
      stop();
      clearTimeout(timer);
      release?.();
      resolve(state.status);
    };
    const stop = onRunChange(look);
    look();
  });
}
