import type { Input as Declared } from "@lanebook/document";
import type { ReactNode } from "react";
import { Input, Select } from "../ui/Field.tsx";

interface ValueFieldProps {
  declared: Pick<Declared, "default" | "choices"> & Partial<Pick<Declared, "type">>;
  value: string | undefined;
  invalid?: boolean;
  /** `undefined` goes back to the default. */
  onChange: (value: string | undefined) => void;
}

/** The control for one input or variable. Left empty, it has the document's value. */
export function ValueField({ declared, value, invalid, onChange }: ValueFieldProps): ReactNode {
  const choices = declared.choices ?? (declared.type === "boolean" ? ["true", "false"] : undefined);
  if (!choices) {
    return (
      <Input
        value={value ?? ""}
        placeholder={declared.default ?? "required"}
        data-has-default={declared.default !== undefined || undefined}
        inputMode={declared.type === "number" ? "decimal" : undefined}
        aria-invalid={invalid}
        onChange={({ target }) => onChange(target.value || undefined)}
      />
    );
  }
  const shown = value ?? declared.default ?? "";
  return (
    <Select
      value={shown}
      aria-invalid={invalid}
      onChange={({ target }) => onChange(target.value === declared.default ? undefined : target.value)}
    >
      {!choices.includes(shown) && (
        <option value={shown} disabled>
          {shown || "Choose…"}
        </option>
      )}
      {choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </Select>
  );
}

export function withValue(values: Record<string, string>, name: string, value?: string): Record<string, string> {
  const others = Object.entries(values).filter(([other]) => other !== name);
  return Object.fromEntries(value === undefined ? others : [...others, [name, value]]);
}
