import { type Cell, type OptionDefinition, type OptionValue, parseList, type Pipeline } from "@lanebook/document";
import { type ReactNode, useId } from "react";
import { useDocumentState } from "../../document/context.ts";
import { AgentField } from "../../agents/AgentField.tsx";
import { DraftInput } from "../../ui/DraftInput.tsx";
import { Checkbox, Field, Select } from "../../ui/Field.tsx";
import { WithCode } from "../Problems.tsx";
import { Entries } from "./Entries.tsx";
import { MODELS } from "./models.ts";

interface OptionFieldProps {
  option: OptionDefinition;
  pipeline: Pipeline;
  cell: Cell;
  onChange: (name: string, value: OptionValue | undefined) => void;
}

const MAX_SUGGESTIONS = 200;

function suggestionsFor({ name, type }: OptionDefinition, pipeline: Pipeline, cell: Cell): string[] {
  if (name === "model") return MODELS;
  if (name === "secrets") return pipeline.frontmatter.secrets.map((secret) => secret.name);
  if (name !== "needs" && name !== "over" && type !== "cell" && type !== "reference") return [];
  const above = [...pipeline.byId.values()]
    .filter(({ index }) => index < cell.index)
    .slice(-MAX_SUGGESTIONS)
    .reverse();
  if (name === "needs") return [...above.map(({ id }) => id), "none", "all"];
  const field = name === "over" ? ".lines" : type === "reference" ? ".output" : "";
  return above.filter(({ kind }) => name !== "continue" || kind === "ai").map(({ id }) => id + field);
}

/** What the text of a field stands for. */
function valueOf({ type }: OptionDefinition, text: string): OptionValue | undefined {
  if (!text) return undefined;
  return type === "list" ? parseList(text) : text;
}

export function OptionField({ option, pipeline, cell, onChange }: OptionFieldProps): ReactNode {
  const { name, type, help, choices, required } = option;
  const listId = useId();
  const written = cell.syntax.attributes.filter(
    (attribute) => attribute.name === name || attribute.name.startsWith(`${name}.`),
  );
  const attribute = written.at(-1);
  const problem = useDocumentState((state) => state.problems).find(({ span }) =>
    written.some((each) => each.span.start <= span.start && span.start < each.span.end),
  );
  const hint = <WithCode text={help} />;
  const error = problem && <WithCode text={`${problem.message} ${problem.fix}`} />;
  const label = required ? `${name} (required)` : name;
  const effective = name === "needs" ? undefined : cell.options[name];
  const inherited = !attribute && effective !== undefined;

  if (type === "map") {
    return (
      <div className="field form-wide">
        <span className="field-label">{name}</span>
        <Entries
          noun={name === "env" ? "variable" : "input"}
          entries={written.map((each) => [each.name.slice(name.length + 1), each.text ?? ""])}
          onSet={(key, value) => onChange(`${name}.${key}`, value)}
        />
        {error && <span className="field-error">{error}</span>}
      </div>
    );
  }
  // A flag with a reference for its value is edited as text.
  if (type === "flag" && /^(true|false|)$/.test(attribute?.text ?? "")) {
    const checked = inherited ? effective === true : Boolean(attribute) && attribute?.text !== "false";
    return (
      <div className="field form-flag">
        <Checkbox
          label={name}
          checked={checked}
          onChange={() => onChange(name, checked ? (inherited ? false : undefined) : true)}
        />
        <span className={error ? "field-error" : "field-hint"}>{error ?? hint}</span>
      </div>
    );
  }

  const text = type === "list" ? (attribute?.text ?? "").replaceAll("\n", ", ") : (attribute?.text ?? "");
  const fallback = inherited ? "from defaults" : option.default;
  if (name === "agent") {
    return (
      <AgentField
        value={text}
        placeholder={fallback}
        hint={hint}
        error={error}
        onChange={(agent) => onChange(name, agent)}
      />
    );
  }
  const suggestions = suggestionsFor(option, pipeline, cell);
  return (
    <Field label={label} hint={hint} error={error}>
      {choices ? (
        <Select
          value={text}
          aria-invalid={Boolean(error)}
          onChange={(event) => onChange(name, event.target.value || undefined)}
        >
          <option value="">{fallback ? `(${fallback})` : "(not set)"}</option>
          {[...new Set([...choices, text])].filter(Boolean).map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </Select>
      ) : (
        <DraftInput
          className="mono"
          value={text}
          multiline={text.includes("\n")}
          placeholder={fallback}
          list={listId}
          autoFocus={required && !attribute}
          aria-invalid={Boolean(error)}
          onCommit={(typed) => onChange(name, valueOf(option, typed.trim()))}
        />
      )}
      <datalist id={listId}>
        {suggestions.map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </Field>
  );
}
