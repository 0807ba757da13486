import { DEFAULTABLE, parseList, type YamlValue } from "@lanebook/document";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "../../ui/Button.tsx";
import { DraftInput } from "../../ui/DraftInput.tsx";
import { Select } from "../../ui/Field.tsx";
import { Entries } from "./Entries.tsx";
import { asText, keysOf, type Written } from "./written.ts";

/** The frontmatter's `defaults`. A row is written once it has a value, since an empty default is a mistake. */
export function Defaults({ get, set }: Written): ReactNode {
  const [added, setAdded] = useState<string>();
  const names = [...new Set([...keysOf(get(["defaults"])), ...(added ? [added] : [])])];

  function change(name: string, value: YamlValue | undefined): void {
    if (name === added) setAdded(undefined);
    set(["defaults", name], value);
  }

  function field(name: string): ReactNode {
    const { type, choices = type === "flag" ? ["true", "false"] : undefined, help } = DEFAULTABLE.get(name) ?? {};
    const value = get(["defaults", name]);
    const text = asText(value);
    const shared = { "aria-label": `Default ${name}`, value: text, autoFocus: name === added };
    if (type === "map") {
      return (
        <Entries
          noun="variable"
          entries={keysOf(value).map((key) => [key, asText(get(["defaults", name, key]))])}
          onSet={(key, entry) => set(["defaults", name, key], entry)}
        />
      );
    }
    if (!choices) {
      const commit = (typed: string): void =>
        change(name, typed ? (type === "list" ? parseList(typed) : typed) : undefined);
      return (
        <DraftInput {...shared} placeholder={help?.replaceAll("`", "")} onCommit={(typed) => commit(typed.trim())} />
      );
    }
    return (
      <Select {...shared} onChange={({ target }) => change(name, target.value)}>
        {[...new Set([...choices, text])].map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </Select>
    );
  }

  return (
    <div className="named-rows">
      {names.map((name) => (
        <div key={name} className="form-default">
          <code>{name}</code>
          {field(name)}
          <IconButton icon={X} label={`Remove the default ${name}`} onClick={() => change(name, undefined)} />
        </div>
      ))}
      <Select
        className="form-adder"
        aria-label="Add a default"
        value=""
        onChange={({ target }) => setAdded(target.value)}
      >
        <option value="">Add a default…</option>
        {[...DEFAULTABLE.keys()]
          .filter((name) => !names.includes(name))
          .sort()
          .map((name) => (
            <option key={name}>{name}</option>
          ))}
      </Select>
    </div>
  );
}
