import "./agents.css";
import { Bot, Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { unlessFailed } from "../api/useAnswer.ts";
import { Button } from "../ui/Button.tsx";
import { DraftInput } from "../ui/DraftInput.tsx";
import { Field } from "../ui/Field.tsx";
import { type Choice, Picker } from "../ui/Picker.tsx";
import { useAgents } from "./entries.ts";

interface AgentFieldProps {
  value: string;
  placeholder?: string;
  hint: ReactNode;
  error?: ReactNode;
  onChange: (agent: string | undefined) => void;
}

const BUILT_IN = {
  Explore: "Searches the code, and changes nothing",
  Plan: "Designs a change, and changes nothing",
  "general-purpose": "Has every tool",
};

/** An AI cell's `agent`. It can still be typed, for a plugin's agent or a reference. */
export function AgentField({ value, placeholder, hint, error, onChange }: AgentFieldProps): ReactNode {
  const [anchor, setAnchor] = useState<DOMRect>();
  const entries = unlessFailed(useAgents()) ?? [];
  // A generated agent starts a pipeline, for which there is a kind of cell.
  const agents = entries.filter(({ unused, generated }) => !unused && !generated);
  const chosen = agents.find(({ name }) => name === value);
  const skipped = chosen ? undefined : entries.find(({ name, unused }) => name === value && unused);
  const choice = (name: string, detail: string | undefined, group: string): Choice => {
    return { id: `${group} ${name}`, title: name, detail, group, icon: Bot, run: () => onChange(name) };
  };
  const choices = [
    ...(value ? [{ id: "none", title: "No agent", group: "", run: () => onChange(undefined) }] : []),
    ...agents.map(({ name, description, scope }) =>
      choice(name, description, scope === "user" ? "Yours" : "This project"),
    ),
    ...Object.entries(BUILT_IN).map(([name, detail]) => choice(name, detail, "Built in")),
  ];
  return (
    <div className="agent-field">
      <Field
        label="agent"
        hint={chosen?.description ?? hint}
        error={error || (skipped && `Claude Code skips ${skipped.path}: ${skipped.unused}`)}
      >
        <DraftInput
          className="mono"
          value={value}
          placeholder={placeholder}
          aria-invalid={Boolean(error || skipped)}
          onCommit={(typed) => onChange(typed.trim() || undefined)}
        />
      </Field>
      <Button
        icon={Search}
        className="icon"
        aria-label="Pick an agent"
        title="Pick an agent"
        onClick={({ currentTarget }) =>
          setAnchor(currentTarget.parentElement?.querySelector("input")?.getBoundingClientRect())
        }
      />
      {anchor && (
        <Picker
          label="Agents"
          placeholder="Search agents"
          choices={choices}
          anchor={anchor}
          onClose={() => setAnchor(undefined)}
        />
      )}
    </div>
  );
}
