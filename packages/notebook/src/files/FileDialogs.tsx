import { type ReactNode, useState } from "react";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Field, Input } from "../ui/Field.tsx";
import {
  createFile,
  deleteFile,
  type FileDialog,
  folderOf,
  nameOf,
  renameFile,
  SHARED_FOLDER,
  showFileDialog,
} from "./pipelines.ts";

const close = () => showFileDialog(undefined);

/** A name stays in `folder`; one with a slash is a path from the project's top. */
function pathFor(name: string, folder: string): string {
  const file = /\.(md|markdown)$/i.test(name) ? name : `${name}.md`;
  const parts = (name.includes("/") ? file : `${folder}/${file}`).split("/");
  return parts.filter((part) => part !== "" && part !== ".").join("/");
}

function headingFor(name: string): string {
  const words = nameOf(name).replace(/[-_]+/g, " ");
  return `# ${words.charAt(0).toUpperCase()}${words.slice(1)}\n`;
}

export function FileDialogs({ dialog }: { dialog: FileDialog }): ReactNode {
  const existing = dialog.kind === "new" ? undefined : dialog.path;
  const [typed, setTyped] = useState(existing ? nameOf(existing) : "");
  const [error, setError] = useState<string>();
  const [busy, setBusy] = useState(false);
  const name = typed.trim();
  const path = existing
    ? pathFor(name, folderOf(existing))
    : pathFor(name.includes("/") ? name : name.toLowerCase().replace(/\s+/g, "-"), SHARED_FOLDER);

  async function act(): Promise<void> {
    if (dialog.kind === "delete") return deleteFile(dialog.path);
    if (!nameOf(name)) throw new Error("Give the pipeline a name");
    if (!existing) return createFile(path, headingFor(name));
    if (path !== existing) return renameFile(existing, path);
  }

  function submit(): void {
    if (busy) return;
    setBusy(true);
    act().then(close, (failure: Error) => {
      setError(failure.message);
      setBusy(false);
    });
  }

  const [title, verb] = {
    new: ["New pipeline", "Create"],
    rename: ["Rename pipeline", "Rename"],
    delete: [`Delete ${typed}?`, "Delete"],
  }[dialog.kind] as [string, string];

  return (
    <Dialog
      title={title}
      onClose={close}
      onSubmit={submit}
      actions={
        <>
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" variant={dialog.kind === "delete" ? "danger" : "primary"}>
            {verb}
          </Button>
        </>
      }
    >
      {dialog.kind === "delete" ? (
        <div role={error ? "alert" : undefined}>{error ?? `This removes ${dialog.path} from the project.`}</div>
      ) : (
        <Field
          label="Name"
          error={error}
          hint={name ? `Saved as ${path}` : "A name, or a path such as docs/release.md"}
        >
          <Input
            value={typed}
            placeholder="release"
            onFocus={(event) => event.target.select()}
            onChange={(event) => {
              setTyped(event.target.value);
              setError(undefined);
            }}
          />
        </Field>
      )}
    </Dialog>
  );
}
