import type { ListedPipeline } from "@lanebook/kernel/server";
import { toast } from "sonner";
import { create } from "zustand";
import { api, onResync, subscribe, unwrap } from "../api/index.ts";
import { documentUrl, navigate } from "../app/router.ts";
import { atPause } from "../document/keystrokes.ts";
import { tellOfBrokenCalls } from "./calls.ts";
import { closeFile, followMove, isShown, sessionAt } from "./sessions.ts";

export const SHARED_FOLDER = ".claude/pipelines";

/** `listed` is absent until the first answer. */
export const usePipelines = create<{ listed?: ListedPipeline[]; error?: string }>(() => ({}));

export type FileDialog = { kind: "new" } | { kind: "rename" | "delete"; path: string };
export const useFileDialog = create<{ dialog?: FileDialog }>(() => ({}));
export const showFileDialog = (dialog?: FileDialog): void => useFileDialog.setState({ dialog });

export const nameOf = (path: string): string => path.replace(/^.*\//, "").replace(/\.(md|markdown)$/i, "");
export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

let latestListing = 0;

async function refreshList(): Promise<void> {
  const listing = ++latestListing;
  const state = await unwrap(api.files.$get()).then(
    (listed) => ({ listed, error: undefined }),
    (error: Error) => ({ error: error.message }),
  );
  if (listing === latestListing && JSON.stringify(state) !== JSON.stringify(usePipelines.getState())) {
    usePipelines.setState(state);
  }
}

// Listing parses each file that has changed, such as the one being typed in.
subscribe("pipelines-changed", () => document.hidden || atPause(refreshList));
onResync(() => void refreshList());
// The kernel watches only folders that hold a pipeline already.
addEventListener("focus", () => void refreshList());
document.addEventListener("visibilitychange", () => document.hidden || void refreshList());

/** Creates a file and shows it. Like the others here, it rejects with a message for the person. */
export async function createFile(path: string, text: string): Promise<void> {
  const { saved } = await unwrap(api.files.save.$post({ json: { path, text, version: null } }));
  if (!saved) throw new Error(`${path} already exists`);
  void refreshList();
  navigate(documentUrl(path));
}

export async function renameFile(from: string, to: string): Promise<void> {
  await sessionAt(from)?.flush();
  const moved = await unwrap(api.files.rename.$post({ json: { from, to } }));
  followMove(moved);
  tellOfBrokenCalls(moved.broken);
  void refreshList();
}

export async function deleteFile(path: string): Promise<void> {
  await sessionAt(path)?.flush();
  const { deleted } = await unwrap(api.files.delete.$post({ json: { path } }));
  const text = sessionAt(path)?.doc.getState().source ?? deleted?.text ?? "";
  if (isShown(path)) navigate("/");
  closeFile(path);
  void refreshList();
  const undo = () => void createFile(path, text).catch((error: Error) => toast.error(error.message));
  toast(`Deleted ${nameOf(path)}`, { duration: 15_000, action: { label: "Undo", onClick: undo } });
}
