import type { SettingName } from "@lanebook/kernel/server";
import { type ReactNode, useId, useState } from "react";
import { api, unwrap } from "../api/index.ts";
import { Button } from "../ui/Button.tsx";
import { Field, Input } from "../ui/Field.tsx";

interface SettingFieldProps {
  name: SettingName;
  label: string;
  value: string | number | undefined;
  /** What holds while it is empty. */
  placeholder: string;
  hint: ReactNode;
  suggestions?: string[];
  onSaved: () => void;
}

/** Saved only when asked: half of "30" days would have history removed. */
export function SettingField({
  name,
  label,
  value,
  suggestions,
  hint,
  placeholder,
  onSaved,
}: SettingFieldProps): ReactNode {
  const listId = useId();
  const [draft, setDraft] = useState<string>();
  const [problem, setProblem] = useState<string>();
  const changed = draft !== undefined && draft !== String(value ?? "");

  async function save(text: string): Promise<void> {
    await unwrap(api.settings.$post({ json: { name, text } }));
    setDraft((typed) => (typed === text ? undefined : typed));
    onSaved();
  }

  return (
    <form
      className="setting"
      data-setting={name}
      data-changed={changed}
      onSubmit={(event) => {
        event.preventDefault();
        if (changed) save(draft).catch((error: Error) => setProblem(error.message));
      }}
    >
      <Field label={label} hint={hint} error={problem}>
        <Input
          value={draft ?? value ?? ""}
          placeholder={placeholder}
          list={suggestions && listId}
          aria-invalid={Boolean(problem)}
          onChange={({ target }) => {
            setDraft(target.value);
            setProblem(undefined);
          }}
        />
      </Field>
      <Button type="submit" variant={changed ? "primary" : "default"} disabled={!changed}>
        Save
      </Button>
      <datalist id={listId}>
        {suggestions?.map((suggestion) => (
          <option key={suggestion} value={suggestion} />
        ))}
      </datalist>
    </form>
  );
}
