import type { Snapshot } from "@lanebook/kernel/server";
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { api, unwrap } from "../api/index.ts";
import { clashesIn, mergeTexts, settle } from "../files/merge.ts";
import { withBytesOf } from "./bytes.ts";

/** What has been typed, and the file as it was when the typing began. A new agent has none. */
export interface Edit {
  typed: string;
  base: Snapshot | null;
}

/** The key of the agent that has no file yet. */
export const NEW = "";

/** Unsaved edits by path. They outlive a visit to another page, and a reload. */
export const useEdits = create(
  persist<Record<string, Edit | undefined>>(() => ({}), {
    name: "lanebook:agent-edits",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

export const setEdit = (path: string, edit: Edit | undefined): void => void useEdits.setState({ [path]: edit });

addEventListener("beforeunload", (event) => {
  if (Object.values(useEdits.getState()).some(Boolean)) event.preventDefault();
});

export type Saved = { path: string; snapshot: Snapshot } | { clash: Snapshot | null };

/** Saves against the version that was read. A change to other lines meanwhile is kept. */
export async function saveEdit(given: string, { typed, base }: Edit): Promise<Saved> {
  const post = (text: string, version: string | null) =>
    unwrap(api.agents.save.$post({ json: { path: given === NEW ? undefined : given, text, version } }));
  let text = base ? withBytesOf(base.text, typed) : typed;
  let result = await post(text, base?.version ?? null);
  if (!result.saved && base && result.onDisk) {
    const merge = mergeTexts(base.text, text, result.onDisk.text);
    if (clashesIn(merge).length === 0) result = await post((text = settle(merge, () => "mine")), result.onDisk.version);
  }
  return result.saved ? { path: result.path, snapshot: { text, version: result.version } } : { clash: result.onDisk };
}
