import "../ui/library.css";
import "./agents.css";
import { formatCount } from "@lanebook/engine";
import type { AgentEntry } from "@lanebook/kernel/server";
import { Bot, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api, unwrap } from "../api/index.ts";
import { unlessFailed, useAnswer } from "../api/useAnswer.ts";
import { Link } from "../app/Link.tsx";
import { navigate, usePathname, useQuery } from "../app/router.ts";
import { Button } from "../ui/Button.tsx";
import { EmptyState } from "../ui/EmptyState.tsx";
import { Input } from "../ui/Field.tsx";
import { Findings } from "../ui/Findings.tsx";
import { matches } from "../ui/search.ts";
import { Spinner } from "../ui/Spinner.tsx";
import { AgentFile, NewAgent, ReadOnlyAgent } from "./AgentEditor.tsx";
import { useEdits } from "./edits.ts";
import { agentUrl, NEW_AGENT_URL, useAgents } from "./entries.ts";

export default function AgentsPage(): ReactNode {
  const [agents] = useAgents();
  const path = useQuery("path");
  if (usePathname() === NEW_AGENT_URL) return <NewAgent />;
  if (!agents) return <Spinner />;
  if (agents instanceof Error) return <EmptyState title="Cannot list the agents">{agents.message}</EmptyState>;
  if (path === undefined) return <Library agents={agents} />;
  const entry = agents.find((agent) => agent.path === path);
  return entry?.editable === false ? (
    <ReadOnlyAgent entry={entry} />
  ) : (
    <AgentFile key={path} path={path} entry={entry} />
  );
}

function Library({ agents }: { agents: AgentEntry[] }): ReactNode {
  const [search, setSearch] = useState("");
  const shown = agents.filter(({ name, description, path, model, unused }) =>
    matches(search, name, description, path.replace(/^.*\.claude\/agents\//, ""), model, unused && "skipped"),
  );
  const sections = Object.entries({
    "This project": shown.filter(({ scope, generated }) => scope === "project" && !generated),
    "Generated from pipelines": shown.filter(({ scope, generated }) => scope === "project" && generated),
    "Yours, in every project": shown.filter(({ scope }) => scope === "user"),
  }).filter(([, members]) => members.length > 0);
  const first = sections[0]?.[1][0];
  return (
    <div className="library">
      <header className="page-header">
        <h1>Agents</h1>
        <Button variant="primary" icon={Plus} onClick={() => navigate(NEW_AGENT_URL)}>
          New agent
        </Button>
      </header>
      <SyncState />
      {agents.length === 0 ? (
        <EmptyState icon={Bot} title="This project has no agents yet">
          An agent is a prompt, a model and tools under a name, kept in <code>.claude/agents</code>. Claude Code
          delegates to it, and an AI cell can run as it.
        </EmptyState>
      ) : (
        <Input
          type="search"
          aria-label="Search agents"
          placeholder="Search agents"
          autoFocus
          value={search}
          onChange={({ target }) => setSearch(target.value)}
          onKeyDown={({ key }) => key === "Enter" && first && navigate(agentUrl(first.path))}
        />
      )}
      {agents.length > 0 && !first && <EmptyState title="No agent matches" />}
      {sections.map(([heading, members]) => (
        <section key={heading} className="agent-section">
          <h2>{heading}</h2>
          <ul className="page-list">
            {members.map((agent) => (
              <AgentRow key={agent.path} agent={agent} />
            ))}
          </ul>
        </section>
      ))}
    </div>
  );
}

function AgentRow({ agent: { path, name, description, model, unused } }: { agent: AgentEntry }): ReactNode {
  const isUnsaved = useEdits((edits) => edits[path] !== undefined);
  return (
    <li data-agent={name}>
      <Link href={agentUrl(path)} title={path}>
        <strong className="truncate">{name}</strong>
        <span className="muted truncate spacer">{unused ?? description}</span>
        {isUnsaved && <span className="library-tag">Unsaved</span>}
        {model && <span className="library-tag">{model}</span>}
        {unused && <span className="library-tag danger">Claude Code skips it</span>}
      </Link>
    </li>
  );
}

const readSync = () => unwrap(api.agents.sync.$get());

/** What `lanebook sync --check` would say. */
function SyncState(): ReactNode {
  const files = unlessFailed(useAnswer(readSync, "agents-changed", "pipelines-changed")) ?? [];
  const behind = files.filter(({ action }) => action !== "none" && action !== "blocked");
  const blocked = files.flatMap((file) =>
    file.action === "blocked"
      ? { severity: "warning" as const, message: `Cannot sync ${file.path}: ${file.message}`, fix: file.fix }
      : [],
  );
  async function sync(): Promise<void> {
    const refused = (await unwrap(api.agents.sync.$post())).find(
      (file) => file.action === "blocked" && behind.some(({ name }) => name === file.name),
    );
    if (refused?.action === "blocked") throw new Error(refused.message);
  }
  return (
    <>
      {behind.length > 0 && (
        <div className="agents-behind" role="status">
          <span className="spacer">
            {formatCount(behind.length, "agent file is", "agent files are")} out of step with the shared pipelines.
          </span>
          <Button small onClick={() => void sync().catch(({ message }: Error) => toast.error(message))}>
            Sync
          </Button>
        </div>
      )}
      <Findings label="Agent files that cannot be synced" items={blocked} />
    </>
  );
}
