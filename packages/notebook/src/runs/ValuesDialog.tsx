import type { ReactNode } from "react";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { resumeRun } from "./actions.ts";
import { type Prompt, type Resumption, showPrompt } from "./prompts.ts";

const close = (): void => showPrompt(undefined);

/** The fields may have been changed to mend the run, or for the next one, so neither is assumed. */
export function ValuesDialog({ run, typed, changes }: Extract<Prompt, { kind: "values" }>): ReactNode {
  const resume = (request: Resumption) => (): void => {
    close();
    void resumeRun(run, request);
  };
  return (
    <Dialog
      title="Resume with which values?"
      description="With the new ones, the cells that name them run again, and approvals are asked again."
      onClose={close}
      actions={
        <>
          <Button onClick={resume({})}>Keep the run's values</Button>
          <Button variant="primary" onClick={resume(typed)}>
            Use the new values
          </Button>
        </>
      }
    >
      <table className="run-changes">
        <thead>
          <tr>
            <th>Name</th>
            <th>The run's</th>
            <th>New</th>
          </tr>
        </thead>
        <tbody>
          {changes.map(({ name, before, now }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td>{before ?? <span className="muted">none</span>}</td>
              <td>{now}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Dialog>
  );
}
