import "./files.css";
import { Download, Pencil, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { NEW_AGENT_URL } from "../agents/entries.ts";
import { Link } from "../app/Link.tsx";
import { documentUrl, navigate, useDocumentPath } from "../app/router.ts";
import { type Command, useCommands } from "../commands/registry.ts";
import { currentDocument, useCurrentDocument } from "../document/context.ts";
import { EXCHANGE_COMMANDS, EXPORT_FORMATS, exportFile, useImporting } from "../exchange/commands.ts";
import { LastRunIcon } from "../runs/AppParts.tsx";
import { Input } from "../ui/Field.tsx";
import { loadableComponent } from "../ui/loadable.tsx";
import { Menu } from "../ui/Menu.tsx";
import { matches } from "../ui/search.ts";
import { folderOf, nameOf, SHARED_FOLDER, showFileDialog, useFileDialog, usePipelines } from "./pipelines.ts";
import { flush } from "./sessions.ts";

const FileDialogs = loadableComponent(async () => (await import("./FileDialogs.tsx")).FileDialogs);
const ImportDialog = loadableComponent(async () => (await import("../exchange/ImportDialog.tsx")).ImportDialog);

/** The rest are found by searching. */
const MOST_SHOWN = 100;

function onCurrent(kind: "rename" | "delete", title: string): Command {
  return {
    id: `file.${kind}`,
    title,
    group: "File",
    enabled: () => Boolean(currentDocument()),
    run: () => showFileDialog({ kind, path: currentDocument()?.getState().path ?? "" }),
  };
}

const FILE_COMMANDS: Command[] = [
  {
    id: "file.save",
    title: "Save",
    group: "File",
    keys: ["Mod+S"],
    enabled: () => Boolean(currentDocument()),
    run: () => flush(),
  },
  { id: "file.new", title: "New pipeline…", group: "File", run: () => showFileDialog({ kind: "new" }) },
  {
    id: "file.describe",
    title: "Describe a pipeline, for Claude to draft…",
    group: "File",
    run: () => navigate("/describe"),
  },
  { id: "file.agent", title: "New agent…", group: "File", run: () => navigate(NEW_AGENT_URL) },
  onCurrent("rename", "Rename this pipeline…"),
  onCurrent("delete", "Delete this pipeline…"),
  ...EXCHANGE_COMMANDS,
];

export function PipelineList(): ReactNode {
  const { listed, error } = usePipelines();
  const { dialog } = useFileDialog();
  const isImporting = useImporting();
  const [search, setSearch] = useState("");
  const path = useDocumentPath();
  const shown = useCurrentDocument() && path;

  const list = useRef<HTMLUListElement>(null);
  const isListed = listed !== undefined;
  useEffect(() => {
    list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [shown, isListed]);

  useCommands(FILE_COMMANDS);
  useCommands(
    useMemo(
      () =>
        (listed ?? []).map(({ path }) => ({
          id: `file.open:${path}`,
          title: `Open ${folderOf(path) === SHARED_FOLDER ? nameOf(path) : path}`,
          group: "Pipelines",
          run: () => navigate(documentUrl(path)),
        })),
      [listed],
    ),
  );

  // A file with no cells yet is no pipeline, but it has its place here while it is open.
  const all: { path: string; title?: string }[] = [...(listed ?? [])];
  if (shown && !all.some((each) => each.path === shown)) all.push({ path: shown });
  const found = all.filter((each) => matches(search, each.path.replace(SHARED_FOLDER, ""), each.title));
  const visible = found.filter((each, index) => index < MOST_SHOWN || each.path === shown);
  const names = visible.map((each) => nameOf(each.path));
  const isAmbiguous = (name: string) => names.indexOf(name) !== names.lastIndexOf(name);

  return (
    <section className="pipeline-list" onPointerEnter={FileDialogs.load}>
      <h2 className="sidebar-heading">Pipelines</h2>
      {(all.length > 1 || search) && (
        <Input
          type="search"
          aria-label="Search pipelines"
          placeholder="Search"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && found[0] && navigate(documentUrl(found[0].path))}
        />
      )}
      <ul ref={list}>
        {visible.map((each) => (
          <PipelineRow key={each.path} path={each.path} withFolder={isAmbiguous(nameOf(each.path))} />
        ))}
      </ul>
      {found.length > visible.length && <p>{found.length - visible.length} more. Search to find them.</p>}
      {search && found.length === 0 && <p>No pipeline matches.</p>}
      {error && !listed && <p>{error}</p>}
      <button type="button" className="sidebar-item muted" onClick={() => showFileDialog({ kind: "new" })}>
        <Plus size={14} aria-hidden />
        New pipeline
      </button>
      {dialog && <FileDialogs dialog={dialog} />}
      {isImporting && <ImportDialog />}
    </section>
  );
}

function PipelineRow({ path, withFolder }: { path: string; withFolder: boolean }): ReactNode {
  return (
    <li>
      <Link className="sidebar-item" href={documentUrl(path)} title={path}>
        <span className="truncate spacer">
          {nameOf(path)} {withFolder && <small className="muted">{folderOf(path)}</small>}
        </span>
        <LastRunIcon path={path} />
      </Link>
      <Menu
        label={`Actions for ${nameOf(path)}`}
        items={[
          { label: "Rename…", icon: Pencil, run: () => showFileDialog({ kind: "rename", path }) },
          ...EXPORT_FORMATS.map(([format, label]) => ({ label, icon: Download, run: () => exportFile(path, format) })),
          { label: "Delete…", icon: Trash2, danger: true, run: () => showFileDialog({ kind: "delete", path }) },
        ]}
      />
    </li>
  );
}
