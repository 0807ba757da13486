import type { Snapshot } from "@lanebook/kernel/server";
import { type ReactNode, useState } from "react";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Checkbox } from "../ui/Field.tsx";
import { type Choice, clashesIn } from "./merge.ts";
import type { FileSession } from "./session.ts";

const SIDES = [
  { side: "mine", other: "theirs", label: "Keep mine" },
  { side: "theirs", other: "mine", label: "Keep the disk’s" },
] as const;

interface Props {
  session: FileSession;
  onDisk: Snapshot;
  onClose: () => void;
}

export function ConflictDialog({ session, onDisk, onClose }: Props): ReactNode {
  const [clashes] = useState(() => clashesIn(session.mergeWith(onDisk)));
  const [choices, setChoices] = useState<Choice[]>(() => clashes.map(() => "both"));
  return (
    <Dialog
      wide
      title="Resolve the conflict"
      description="Tick what to keep in each place. With both ticked, yours comes first. All other changes are merged."
      onClose={onClose}
      onSubmit={() => session.resolve(onDisk, (index) => choices[index] ?? "both")}
      actions={
        <>
          <Button onClick={onClose}>Later</Button>
          <Button type="submit" variant="primary">
            Resolve and save
          </Button>
        </>
      }
    >
      {clashes.map((clash, index) => (
        <div key={index} className="clash">
          {SIDES.map(({ side, other, label }) => (
            <div key={side}>
              <Checkbox
                label={label}
                checked={choices[index] !== other}
                onChange={(event) => setChoices(choices.with(index, event.target.checked ? "both" : other))}
              />
              <pre>{clash[side] || <i>These lines were deleted</i>}</pre>
            </div>
          ))}
        </div>
      ))}
    </Dialog>
  );
}
