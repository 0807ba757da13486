import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { Button, IconButton } from "../../ui/Button.tsx";
import { DraftInput } from "../../ui/DraftInput.tsx";

interface NamedRowsProps {
  noun: string;
  names: string[];
  onAdd: (name: string) => void;
  onRename: (from: string, to: string) => void;
  onRemove: (name: string) => void;
  /** The fields after a row's name. */
  children: (name: string) => ReactNode;
}

/** Rows that each begin with a name. A new row has its other fields from the start, so that Tab goes on to them. */
export function NamedRows({ noun, names, onAdd, onRename, onRemove, children }: NamedRowsProps): ReactNode {
  const [adding, setAdding] = useState<number>();
  const rows = adding === names.length ? [...names, ""] : names;

  function commitName(from: string, typed: string): void {
    const name = typed.trim();
    if (!name || name === from) return;
    if (!/^[\p{L}_][\p{L}\p{N}_-]*$/u.test(name))
      toast.error("A name starts with a letter and holds only letters, digits, - and _");
    else if (names.includes(name)) toast.error(`The name ${name} is taken`);
    else if (from) onRename(from, name);
    else onAdd(name);
  }

  return (
    <div className="named-rows">
      {rows.map((name, index) => (
        <div key={index} className="form-row">
          <DraftInput
            className="mono"
            aria-label={`Name of the ${noun}`}
            placeholder="name"
            autoFocus={!name}
            value={name}
            onCommit={(typed) => commitName(name, typed)}
          />
          {children(name)}
          <IconButton
            icon={X}
            label={`Remove ${name || noun}`}
            onClick={() => {
              setAdding(undefined);
              if (name) onRemove(name);
            }}
          />
        </div>
      ))}
      <Button variant="ghost" small icon={Plus} onClick={() => setAdding(names.length)}>
        Add {noun}
      </Button>
    </div>
  );
}

interface EntriesProps {
  noun: string;
  entries: [string, string][];
  /** Without a value, removes the entry. */
  onSet: (name: string, value: string | undefined) => void;
  onRename?: (from: string, to: string) => void;
}

/** Names, each with a value. */
export function Entries({ noun, entries, onSet, onRename }: EntriesProps): ReactNode {
  const values = new Map(entries);
  function replace(from: string, to: string): void {
    onSet(from, undefined);
    onSet(to, values.get(from));
  }
  return (
    <NamedRows
      noun={noun}
      names={[...values.keys()]}
      onAdd={(name) => onSet(name, "")}
      onRename={onRename ?? replace}
      onRemove={(name) => onSet(name, undefined)}
    >
      {(name) => (
        <DraftInput
          className="mono"
          aria-label={`Value of ${name || noun}`}
          placeholder="value"
          value={values.get(name) ?? ""}
          multiline={values.get(name)?.includes("\n")}
          onCommit={(value) => name && onSet(name, value)}
        />
      )}
    </NamedRows>
  );
}
