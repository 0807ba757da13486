import type { CellStatus, RunStatus } from "@lanebook/engine";
import type { WorkflowGraph } from "@lanebook/lanes";

/** `to` is the `anchor` of a heading. */
export type Phrase = string | { status: CellStatus | RunStatus } | { text: string; to: string };

/** A report before it has a format. Every string is plain text, already masked, which a format must escape. */
export type Part =
  | { type: "heading"; depth: 1 | 2 | 3; text: string; anchor?: string }
  | { type: "line"; phrases: Phrase[] }
  | { type: "table"; header: string[]; rows: Phrase[][] }
  /** Shown exactly, in a fixed width. */
  | { type: "text"; label: string; text: string; folded?: boolean }
  | { type: "swimlanes"; graph: WorkflowGraph };
