import type { AgentEntry, Snapshot } from "@lanebook/kernel/server";
import { Bot, ChevronLeft, Copy, Trash2 } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { api, unwrap } from "../api/index.ts";
import { useAnswer } from "../api/useAnswer.ts";
import { Link } from "../app/Link.tsx";
import { documentUrl, navigate } from "../app/router.ts";
import { useCommands } from "../commands/registry.ts";
import { nameOf, SHARED_FOLDER } from "../files/pipelines.ts";
import { Button } from "../ui/Button.tsx";
import { EmptyState } from "../ui/EmptyState.tsx";
import { TextArea } from "../ui/Field.tsx";
import { Findings, findings } from "../ui/Findings.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { AgentPreview, UsedBy } from "./AgentPreview.tsx";
import { asTyped, withBytesOf } from "./bytes.ts";
import { ClashDialog, DeleteDialog } from "./dialogs.tsx";
import { type Edit, NEW, saveEdit, setEdit, useEdits } from "./edits.ts";
import { agentUrl, NEW_AGENT_URL } from "./entries.ts";

const STARTER = `---
name: reviewer
description: Reviews a change for bugs. Use it after code has been written.
model: sonnet
tools: Read, Grep, Glob
---

You review code. Report only what would give a wrong result, each with its file and line.
`;

interface FrameProps {
  title: string;
  actions: ReactNode;
  notes: ReactNode;
  text: string;
  /** Without it, the text cannot be changed. */
  onType?: (text: string) => void;
}

function Frame({ title, actions, notes, text, onType }: FrameProps): ReactNode {
  return (
    <div className="library agent-editor">
      <Link className="library-back" href="/agents">
        <ChevronLeft size={14} aria-hidden /> Agents
      </Link>
      <header className="page-header">
        <h1>{title}</h1>
        {actions}
      </header>
      {notes}
      <div className="library-columns">
        <TextArea
          aria-label="Agent file"
          spellCheck={false}
          readOnly={!onType}
          value={text}
          onChange={({ target }) => onType?.(target.value)}
        />
        <AgentPreview text={text} />
      </div>
    </div>
  );
}

export function NewAgent(): ReactNode {
  return <Editor path={NEW} onDisk={null} />;
}

export function AgentFile({ path, entry }: { path: string; entry?: AgentEntry }): ReactNode {
  const ask = useCallback(
    async () => ({ at: performance.now(), onDisk: (await unwrap(api.files.read.$get({ query: { path } }))).onDisk }),
    [path],
  );
  const [answer, reread] = useAnswer(ask, "agents-changed");
  // What a save wrote stands in until a reading that began after it.
  const [written, setWritten] = useState<{ at: number; onDisk: Snapshot }>();
  const read = written && answer && !(answer instanceof Error) && answer.at < written.at ? written : answer;
  const noteSaved = (onDisk: Snapshot): void => (setWritten({ at: performance.now(), onDisk }), reread());
  const hasEdit = useEdits((edits) => edits[path] !== undefined);
  if (!read) return <Spinner />;
  if (read instanceof Error) return <EmptyState title={`Cannot open ${path}`}>{read.message}</EmptyState>;
  if (!read.onDisk && !hasEdit) return <EmptyState icon={Bot} title={`There is no ${path}`} />;
  if (!entry?.generated || !read.onDisk)
    return <Editor path={path} entry={entry} onDisk={read.onDisk} onSaved={noteSaved} />;
  const pipeline = `${SHARED_FOLDER}/${nameOf(path)}.md`;
  const notes = (
    <p className="muted">
      Generated from <Link href={documentUrl(pipeline)}>{pipeline}</Link>, so that Claude Code can run it. It follows
      that file.
    </p>
  );
  return <Frame title={entry.name} actions={null} notes={notes} text={asTyped(read.onDisk.text)} />;
}

export function ReadOnlyAgent({ entry: { name, path, source, unused } }: { entry: AgentEntry }): ReactNode {
  if (source === undefined) return <EmptyState title={`Claude Code skips ${path}`}>{unused}</EmptyState>;
  const copy = (): void => (setEdit(NEW, { typed: asTyped(source), base: null }), navigate(NEW_AGENT_URL));
  return (
    <Frame
      title={name}
      text={asTyped(source)}
      actions={
        <Button icon={Copy} onClick={copy}>
          Copy into the project
        </Button>
      }
      notes={
        <>
          <p className="muted">{path} is outside the project, so it cannot be changed here.</p>
          <UsedBy name={name} />
        </>
      }
    />
  );
}

interface EditorProps {
  path: string;
  entry?: AgentEntry;
  onDisk: Snapshot | null;
  onSaved?: (written: Snapshot) => void;
}

function Editor({ path, entry, onDisk, onSaved }: EditorProps): ReactNode {
  const edit = useEdits((edits) => edits[path]);
  const [error, setError] = useState<string>();
  const [dialog, setDialog] = useState<"delete" | { clash: Snapshot | null }>();
  const text = edit?.typed ?? (onDisk ? asTyped(onDisk.text) : STARTER);

  function type(typed: string): void {
    const base = edit ? edit.base : onDisk;
    setError(undefined);
    setEdit(path, base && typed === asTyped(base.text) ? undefined : { typed, base });
  }

  async function save(saving: Edit = edit ?? { typed: text, base: onDisk }): Promise<void> {
    const saved = await saveEdit(path, saving).catch(({ message }: Error) => setError(`Not saved. ${message}`));
    setDialog(saved && "clash" in saved ? saved : undefined);
    if (!saved || "clash" in saved) return;
    // What was typed meanwhile is an edit of what was sent, and is merged at the next save.
    const { typed } = useEdits.getState()[path] ?? saving;
    onSaved?.(saved.snapshot);
    setEdit(path, undefined);
    if (typed !== saving.typed)
      setEdit(saved.path, { typed, base: { text: withBytesOf(saved.snapshot.text, saving.typed), version: "" } });
    if (path === NEW) navigate(agentUrl(saved.path), { replace: true });
  }

  const latestSave = useRef(save);
  useEffect(() => void (latestSave.current = save));
  useCommands(
    useMemo(
      () => [
        { id: "agent.save", title: "Save the agent", group: "File", keys: ["Mod+S"], run: () => latestSave.current() },
      ],
      [],
    ),
  );

  const close = (): void => setDialog(undefined);
  const discard = (): void => (setEdit(path, undefined), setError(undefined), close());
  const hasTwin = entry?.description !== undefined && entry.unused !== undefined;
  return (
    <>
      <Frame
        title={path === NEW ? "New agent" : (entry?.name ?? nameOf(path))}
        text={text}
        onType={type}
        actions={
          <>
            {onDisk && (
              <Button icon={Trash2} onClick={() => setDialog("delete")}>
                Delete…
              </Button>
            )}
            {edit && <Button onClick={discard}>Discard changes</Button>}
            <Button variant="primary" disabled={!edit && path !== NEW} onClick={() => void save()}>
              {edit || path === NEW ? "Save" : "Saved"}
            </Button>
          </>
        }
        notes={
          <>
            <div>
              <p className="muted">{path === NEW ? "It is saved in .claude/agents, under its name." : path}</p>
              {entry && <UsedBy name={entry.name} />}
            </div>
            <Findings
              label="Problems with the file"
              items={[
                ...findings("error", error ? [error] : []),
                ...findings("warning", hasTwin ? [`Claude Code skips this file: ${entry.unused}`] : []),
              ]}
            />
          </>
        }
      />
      {dialog === "delete" && <DeleteDialog path={path} name={entry?.name ?? nameOf(path)} onClose={close} />}
      {typeof dialog === "object" && (
        <ClashDialog
          theirs={dialog.clash}
          mine={text}
          onClose={close}
          onTheirs={discard}
          onMine={() => void save({ typed: text, base: dialog.clash })}
        />
      )}
    </>
  );
}
