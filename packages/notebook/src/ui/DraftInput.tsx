import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { Input, TextArea } from "./Field.tsx";

interface DraftInputProps extends Pick<
  ComponentProps<"input">,
  "className" | "placeholder" | "aria-label" | "aria-invalid" | "list" | "autoFocus"
> {
  value: string;
  multiline?: boolean;
  /** Called on Enter, on leaving the field and when it goes away, if the text has changed. */
  onCommit: (text: string) => void;
}

/** A field whose half-typed text stays out of the document. */
export function DraftInput({ value, multiline, onCommit, ...rest }: DraftInputProps): ReactNode {
  const [draft, setDraft] = useState<string>();
  function commit(): void {
    setDraft(undefined);
    if (draft !== undefined && draft !== value) onCommit(draft);
  }
  const commitLast = useEffectEvent(commit);
  useEffect(() => () => commitLast(), []);
  const shared = {
    ...rest,
    value: draft ?? value,
    onChange: (event: { target: { value: string } }) => setDraft(event.target.value),
    onBlur: commit,
  };
  if (multiline) return <TextArea {...shared} rows={3} spellCheck={false} />;
  return <Input {...shared} onKeyDown={(event) => event.key === "Enter" && commit()} />;
}
