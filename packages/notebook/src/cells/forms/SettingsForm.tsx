import { frontmatterOf, parseList, renameValue, setFrontmatter, type YamlValue } from "@lanebook/document";
import type { ReactNode } from "react";
import { closeOverlay } from "../../app/overlay.ts";
import { useDocument, useDocumentState } from "../../document/context.ts";
import { Button } from "../../ui/Button.tsx";
import { Dialog } from "../../ui/Dialog.tsx";
import { DraftInput } from "../../ui/DraftInput.tsx";
import { Checkbox, Field, Select } from "../../ui/Field.tsx";
import { Problems } from "../Problems.tsx";
import { Defaults } from "./Defaults.tsx";
import { Entries, NamedRows } from "./Entries.tsx";
import { asText, keysOf } from "./written.ts";

const FIELDS = [
  { key: "name", label: "Name" },
  { key: "description", label: "Description" },
  {
    key: "budget",
    label: "Budget",
    hint: "US dollars for a whole run, retries and resumes included",
    placeholder: "no limit",
  },
  { key: "concurrency", label: "Concurrency", hint: "The most cells that work at once", placeholder: "8" },
  { key: "secrets", label: "Secrets", hint: "Names from the environment or .env, masked in every log", list: true },
  { key: "requires", label: "Requires", hint: "Programs that must be on PATH", list: true },
];

/** The frontmatter as a form. Each change is a patch of its own, and keys that it does not show are left alone. */
export function SettingsForm(): ReactNode {
  const doc = useDocument();
  const yaml = frontmatterOf(useDocumentState((state) => state.pipeline));
  const webhook = useDocumentState((state) => state.pipeline.frontmatter.triggers.webhook === true);
  const problems = useDocumentState((state) => state.frontmatterProblems);
  const set = (path: string[], value: YamlValue | undefined): void =>
    doc.applyPatches(setFrontmatter(doc.getState().pipeline, path, value));
  const rename = (section: "inputs" | "variables") => (from: string, to: string) =>
    doc.applyPatches(renameValue(doc.getState().pipeline, section, from, to));

  function input(path: string[], props: { list?: boolean; placeholder?: string; "aria-label"?: string }): ReactNode {
    const { list, ...rest } = props;
    function commit(text: string): void {
      const value = list ? parseList(text) : text;
      if (path.every(Boolean)) set(path, value.length > 0 ? value : undefined);
    }
    return <DraftInput {...rest} value={asText(yaml.get(path))} onCommit={(text) => commit(text.trim())} />;
  }

  function showSource(): void {
    closeOverlay();
    doc.showSource(0);
  }

  const actions = (
    <>
      <Button onClick={showSource}>Edit as YAML</Button>
      <Button variant="primary" onClick={closeOverlay}>
        Done
      </Button>
    </>
  );
  return (
    <Dialog
      title="Pipeline settings"
      description="These are kept in the file's frontmatter."
      onClose={closeOverlay}
      actions={actions}
      wide
    >
      <Problems problems={problems} />
      {yaml.editable && (
        <>
          <div className="form-grid">
            {FIELDS.map(({ key, label, hint, ...props }) => (
              <Field key={key} label={label} hint={hint}>
                {input([key], props)}
              </Field>
            ))}
          </div>
          <h3 className="form-heading">
            Inputs <span className="field-hint">Asked for before a run, unless they have a default</span>
          </h3>
          <NamedRows
            noun="input"
            names={keysOf(yaml.get(["inputs"]))}
            onAdd={(name) => set(["inputs", name], {})}
            onRename={rename("inputs")}
            onRemove={(name) => set(["inputs", name], undefined)}
          >
            {(name) => (
              <>
                {input(["inputs", name, "description"], {
                  placeholder: "description",
                  "aria-label": `Description of ${name}`,
                })}
                <Select
                  aria-label={`Type of ${name}`}
                  value={asText(yaml.get(["inputs", name, "type"])) || "string"}
                  onChange={({ target }) =>
                    name && set(["inputs", name, "type"], target.value === "string" ? undefined : target.value)
                  }
                >
                  <option>string</option>
                  <option>number</option>
                  <option>boolean</option>
                </Select>
                {input(["inputs", name, "default"], { placeholder: "default", "aria-label": `Default of ${name}` })}
                {input(["inputs", name, "choices"], {
                  placeholder: "choices",
                  "aria-label": `Choices of ${name}`,
                  list: true,
                })}
              </>
            )}
          </NamedRows>
          <h3 className="form-heading">
            Variables <span className="field-hint">Fixed values, which a run may override</span>
          </h3>
          <Entries
            noun="variable"
            entries={keysOf(yaml.get(["variables"])).map((name) => [name, asText(yaml.get(["variables", name]))])}
            onSet={(name, value) => set(["variables", name], value)}
            onRename={rename("variables")}
          />
          <h3 className="form-heading">
            Defaults <span className="field-hint">Options for the shell, AI and git cells that do not set them</span>
          </h3>
          <Defaults get={(path) => yaml.get(path)} set={set} />
          <h3 className="form-heading">
            Triggers <span className="field-hint">They start nothing until you enable them on the Triggers page</span>
          </h3>
          <Field label="Schedule" hint="In cron's notation: 0 7 * * 1-5 is seven o'clock on weekdays">
            {input(["triggers", "schedule"], { placeholder: "none" })}
          </Field>
          <Checkbox
            label="Run from a webhook"
            checked={webhook}
            onChange={() => set(["triggers", "webhook"], webhook ? undefined : true)}
          />
        </>
      )}
    </Dialog>
  );
}
