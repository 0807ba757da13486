import type { Key, RunSettings } from "@lanebook/engine";
import type { Given } from "@lanebook/kernel";
import type { Complaint } from "@lanebook/kernel/server";
import { create } from "zustand";
import type { OpenDocument } from "../document/store.ts";
import type { ValueChange } from "./given.ts";
import type { TrackedRun } from "./tracked.ts";

/** What the person asks of a run, beside the document and its values. */
export interface RunOptions extends Pick<RunSettings, "selection" | "budget" | "noCache"> {
  takeChanges?: boolean;
  estimateSeen?: boolean;
}

export interface Resumption extends Partial<Given> {
  budget?: number;
  branch?: string;
  /** Narrows it to the failures in these instances. */
  retry?: Key[];
  /** The text that the person has agreed to run, if that is not the one on screen. */
  source?: string;
}

/** What must be settled with the person before a run can start. */
export type Prompt =
  | { kind: "start"; doc: OpenDocument; options: RunOptions }
  | { kind: "budget"; run: TrackedRun; request: Resumption }
  | { kind: "changed"; run: TrackedRun; request: Resumption }
  | { kind: "values"; run: TrackedRun; typed: Given; changes: ValueChange[] }
  | { kind: "problems"; problems: Complaint[]; wayOn?: { label: string; run(): void } };

export const usePrompt = create<{ prompt?: Prompt }>(() => ({}));

export function showPrompt(prompt: Prompt | undefined): void {
  usePrompt.setState({ prompt });
}
