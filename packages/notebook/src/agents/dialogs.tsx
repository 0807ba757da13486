import "../outputs/outputs.css";
import type { Snapshot } from "@lanebook/kernel/server";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { api, unwrap } from "../api/index.ts";
import { navigate } from "../app/router.ts";
import { TextChange } from "../outputs/TextChange.tsx";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { UsedBy } from "./AgentPreview.tsx";
import { asTyped } from "./bytes.ts";
import { setEdit } from "./edits.ts";

const complain = ({ message }: Error): void => void toast.error(message);

async function restore(path: string, text: string): Promise<void> {
  const { saved } = await unwrap(api.files.save.$post({ json: { path, text, version: null } }));
  if (!saved) throw new Error(`${path} exists again`);
}

async function deleteAgent(path: string, name: string): Promise<void> {
  const { deleted } = await unwrap(api.files.delete.$post({ json: { path } }));
  setEdit(path, undefined);
  navigate("/agents");
  const undo = (): void => void restore(path, deleted?.text ?? "").catch(complain);
  toast(`Deleted ${name}`, { duration: 15_000, action: { label: "Undo", onClick: undo } });
}

export function DeleteDialog({ path, name, onClose }: { path: string; name: string; onClose: () => void }): ReactNode {
  return (
    <Dialog
      title={`Delete ${name}?`}
      onClose={onClose}
      onSubmit={() => void deleteAgent(path, name).catch(complain)}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="danger">
            Delete
          </Button>
        </>
      }
    >
      <div>
        This removes {path} from the project.
        <UsedBy name={name} />
      </div>
    </Dialog>
  );
}

interface ClashDialogProps {
  /** Null if the file was deleted. */
  theirs: Snapshot | null;
  mine: string;
  onMine: () => void;
  onTheirs: () => void;
  onClose: () => void;
}

export function ClashDialog({ theirs, mine, onMine, onTheirs, onClose }: ClashDialogProps): ReactNode {
  return (
    <Dialog
      wide
      title={theirs ? "The same lines were changed on disk" : "The file was deleted on disk"}
      description="Nothing has been saved. This is what your version would change."
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Keep editing</Button>
          <Button onClick={onTheirs}>Discard mine</Button>
          <Button variant="danger" onClick={onMine}>
            Save mine
          </Button>
        </>
      }
    >
      <TextChange before={asTyped(theirs?.text ?? "")} after={mine} />
    </Dialog>
  );
}
