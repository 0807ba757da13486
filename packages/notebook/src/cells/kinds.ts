import type { CellDraft, Kind } from "@lanebook/document";
import {
  Columns3,
  FileSymlink,
  GitBranch,
  Group,
  ListTree,
  type LucideIcon,
  Repeat,
  Sparkles,
  SquareTerminal,
  UserCheck,
} from "lucide-react";

const ICONS: Record<Kind, LucideIcon> = {
  shell: SquareTerminal,
  ai: Sparkles,
  git: GitBranch,
  approval: UserCheck,
  pipeline: FileSymlink,
  parallel: Columns3,
  group: Group,
  each: ListTree,
  loop: Repeat,
};

export function kindLook(kind: Kind): { icon: LucideIcon; color: string } {
  return { icon: ICONS[kind], color: `var(--kind-${kind})` };
}

/** What a new cell of each kind starts with. */
export function newCell<K extends Kind>(kind: K): CellDraft & { kind: K } {
  return kind === "git" ? { kind, options: { action: "commit" } } : { kind };
}

export const BODY_PLACEHOLDERS = {
  code: "Type a command",
  prompt: "Tell Claude what to do. $ inserts a value",
  message: "Write the message",
  question: "Ask the question, in markdown",
};
