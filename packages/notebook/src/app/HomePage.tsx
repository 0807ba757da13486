import { NotebookText } from "lucide-react";
import type { ReactNode } from "react";
import { EmptyState } from "../ui/EmptyState.tsx";

export function HomePage(): ReactNode {
  return (
    <EmptyState icon={NotebookText} title="Open a pipeline">
      A pipeline is a markdown runbook whose cells run shell commands, Claude Code, git and approvals.
    </EmptyState>
  );
}
