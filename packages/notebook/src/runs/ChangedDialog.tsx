import type { ReactNode } from "react";
import { SourceChange } from "../outputs/SourceChange.tsx";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { resumeRun } from "./actions.ts";
import { type Prompt, showPrompt } from "./prompts.ts";

const close = (): void => showPrompt(undefined);

/** The person asked to resume while looking at the text that the run read, and the file now says something else. */
export function ChangedDialog({ run, request }: Extract<Prompt, { kind: "changed" }>): ReactNode {
  return (
    <Dialog
      wide
      title={`${run.file} has changed`}
      description="A resume runs the file as it is now, and repeats the finished cells that these changes touch."
      onClose={close}
      onSubmit={() => {
        close();
        void resumeRun(run, request);
      }}
      actions={
        <>
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" variant="primary">
            Resume with the changes
          </Button>
        </>
      }
    >
      <SourceChange before={run.state.sources[run.state.path]} after={request.source} />
    </Dialog>
  );
}
