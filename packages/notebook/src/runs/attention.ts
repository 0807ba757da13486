import type { AskedQuestion, InstanceState } from "@lanebook/engine";
import { toast } from "sonner";
import { documentUrl, navigate } from "../app/router.ts";
import { currentDocument } from "../document/context.ts";
import { onRunChange, type TrackedRun } from "./tracked.ts";
import { describeQuestion } from "./wording.ts";

const openedAt = Date.now();
/** For each run with open questions: those that the person has been told of, and how to take that back. */
const told = new Map<string, { questions: Set<string>; withdraw(): void }>();

/** Browsers grant this only on a click, so it is asked when a run that may stop for a question is started. */
export function askToNotify(): void {
  if (globalThis.Notification?.permission === "default") void Notification.requestPermission();
}

/** Goes to the cell of the run's own document that an instance belongs to. */
export function revealInstance({ file }: TrackedRun, { id, within }: InstanceState): void {
  const doc = currentDocument();
  if (doc?.getState().path === file) doc.revealCell(within?.[0] ?? id);
  else navigate(documentUrl(file));
}

function tell(run: TrackedRun, { key, question }: AskedQuestion): () => void {
  const { id, name, instances } = run.state;
  const instance = instances.get(key);
  const title = `${name} is waiting for you`;
  const body = `${instance?.title ?? key}: ${describeQuestion(question)}`;
  const show = (): void => instance && revealInstance(run, instance);

  if (currentDocument()?.getState().path !== run.file) {
    toast(title, {
      id,
      description: body,
      duration: Infinity,
      closeButton: true,
      action: { label: "Show", onClick: show },
    });
  }
  // The tag makes one notification of many tabs' and many items'.
  const notification =
    globalThis.Notification?.permission === "granted" ? new Notification(title, { body, tag: id }) : undefined;
  notification?.addEventListener("click", () => {
    focus();
    show();
  });
  return () => {
    toast.dismiss(id);
    notification?.close();
  };
}

onRunChange((run) => {
  const { id, questions } = run.state;
  const before = told.get(id);
  if (questions.size === 0) {
    before?.withdraw();
    told.delete(id);
    return;
  }
  const fresh = [...questions.values()].find((asked) => asked.askedAt >= openedAt && !before?.questions.has(asked.id));
  if (fresh) told.set(id, { questions: new Set(questions.keys()), withdraw: tell(run, fresh) });
});
