import { type ReactNode, useState } from "react";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Field, Input } from "../ui/Field.tsx";
import { createPipeline, nameHint } from "./create.ts";

interface CopyDialogProps {
  title: string;
  name: string;
  source: string;
  onClose: () => void;
}

export function CopyDialog({ title, name: suggested, source, onClose }: CopyDialogProps): ReactNode {
  const [name, setName] = useState(suggested);
  const [error, setError] = useState<string>();
  return (
    <Dialog
      title={title}
      onClose={onClose}
      onSubmit={() => void createPipeline(name, source, true).catch(({ message }: Error) => setError(message))}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary">
            Create
          </Button>
        </>
      }
    >
      <Field label="Name" error={error} hint={nameHint(name)}>
        <Input
          value={name}
          onFocus={({ target }) => target.select()}
          onChange={({ target }) => (setName(target.value), setError(undefined))}
        />
      </Field>
    </Dialog>
  );
}
