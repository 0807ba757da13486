import type { ReactNode } from "react";
import { loadableComponent } from "../ui/loadable.tsx";
import { StatusIcon } from "../ui/StatusIcon.tsx";
import { useLastRunStatus } from "./project.ts";
import { usePrompt } from "./prompts.ts";

const PromptDialog = loadableComponent(async () => (await import("./PromptDialog.tsx")).PromptDialog);

/** Whatever must be settled before a run can start. Mounted once. */
export function RunPrompts(): ReactNode {
  const { prompt } = usePrompt();
  return prompt && <PromptDialog prompt={prompt} />;
}

/** How a pipeline's last run went, for lists. */
export function LastRunIcon({ path }: { path: string }): ReactNode {
  const status = useLastRunStatus(path);
  return status && <StatusIcon status={status} size={14} />;
}
