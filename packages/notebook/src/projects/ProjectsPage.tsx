import "./projects.css";
import { formatCount } from "@lanebook/engine";
import { Folder, FolderOpen, X } from "lucide-react";
import { type ReactNode, useEffect, useId, useState } from "react";
import { toast } from "sonner";
import { api, unwrap } from "../api/index.ts";
import { useAnswer } from "../api/useAnswer.ts";
import { withTheme } from "../app/preferences.ts";
import { navigate } from "../app/router.ts";
import { flush } from "../files/index.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Field, Input } from "../ui/Field.tsx";

const STATES = { shown: "This one", open: "Open", closed: "", missing: "Folder is gone" };

const ask = () => unwrap(api.projects.$get());
const complain = (error: Error): unknown => toast.error(error.message);

/** Each project has a kernel at an address of its own, so this leaves the page. */
async function openProject(path: string): Promise<void> {
  const [{ url }] = await Promise.all([unwrap(api.projects.open.$post({ json: { path } })), flush()]);
  location.assign(withTheme(url));
}

export default function ProjectsPage(): ReactNode {
  const [projects, refresh] = useAnswer(ask, "run");
  const forget = (path: string) => unwrap(api.projects.forget.$post({ json: { path } })).then(refresh, complain);
  return (
    <div className="page-column projects">
      <header className="page-header">
        <h1>Projects</h1>
      </header>
      <FolderForm />
      <h2>Recent</h2>
      {projects instanceof Error && <p className="field-error">{projects.message}</p>}
      {Array.isArray(projects) && (
        <ul className="page-list">
          {projects.map(({ path, name, state, running }) => (
            <li key={path} data-project={path} data-state={state}>
              <button
                type="button"
                className="project"
                title={path}
                disabled={state === "missing"}
                onClick={() => (state === "shown" ? navigate("/") : void openProject(path).catch(complain))}
              >
                {state === "shown" || state === "open" ? (
                  <FolderOpen size={15} aria-hidden />
                ) : (
                  <Folder size={15} aria-hidden />
                )}
                <strong className="truncate">{name}</strong>
                <span className="muted truncate spacer">{path}</span>
                <span className="project-state">
                  {[STATES[state], running > 0 && `${formatCount(running, "run")} going`].filter(Boolean).join(" · ")}
                </span>
              </button>
              {(state === "closed" || state === "missing") && (
                <IconButton icon={X} label={`Remove ${name} from the list`} onClick={() => void forget(path)} />
              )}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

function FolderForm(): ReactNode {
  const listId = useId();
  const [path, setPath] = useState("");
  const [suggestions, setSuggestions] = useState<string[]>([]);
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    let current = true;
    const show = (folders: string[]): unknown => current && setSuggestions(folders);
    unwrap(api.projects.suggest.$post({ json: { path: path || "~/" } })).then(show, () => show([]));
    return () => void (current = false);
  }, [path]);
  return (
    <form
      className="folder-form"
      onSubmit={(event) => {
        event.preventDefault();
        if (path.trim()) openProject(path).catch((error: Error) => setProblem(error.message));
        else setProblem("Type the path of a folder");
      }}
    >
      <Field
        label="Folder"
        hint="A folder inside a repository opens the repository. Runs in this project carry on."
        error={problem}
      >
        <Input
          list={listId}
          placeholder="~/code/another-project"
          value={path}
          aria-invalid={Boolean(problem)}
          onChange={({ target }) => {
            setPath(target.value);
            setProblem(undefined);
          }}
        />
      </Field>
      <Button variant="primary" type="submit" icon={FolderOpen}>
        Open
      </Button>
      <datalist id={listId}>
        {suggestions.map((folder) => (
          <option key={folder} value={folder} />
        ))}
      </datalist>
    </form>
  );
}
