import type { ReactNode } from "react";
import { useStore } from "zustand";
import { useDocumentPath } from "../app/router.ts";
import { useHeldTyping } from "../document/pacing.ts";
import { useHasEarlyKeys } from "../ui/EarlyKeys.tsx";
import type { FileSession } from "./session.ts";
import { useOpenings } from "./sessions.ts";

const WORDS = {
  saved: "Saved",
  saving: "Saving…",
  offline: "Kept in this browser",
  conflict: "Conflict",
  deleted: "Deleted",
  refused: "Not saved",
};

export function SaveState(): ReactNode {
  const path = useDocumentPath();
  const opening = useOpenings((openings) => openings.get(path ?? ""));
  return opening?.state === "open" && <SessionState session={opening.session} />;
}

function SessionState({ session }: { session: FileSession }): ReactNode {
  const { obstacle, ...status } = useStore(session.status);
  const isTyping = useHeldTyping(({ held }) => held?.doc === session.doc);
  const unsaved = useHasEarlyKeys() || status.unsaved || isTyping;
  const harmless = obstacle?.kind === "offline" && !unsaved;
  const state = obstacle && !harmless ? obstacle.kind : unsaved ? "saving" : "saved";
  return (
    <span className="save-state" data-save-state={state}>
      {WORDS[state]}
    </span>
  );
}
