import { FileText, FileUp, LayoutTemplate, NotebookText, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { showImport } from "../exchange/commands.ts";
import { nameOf, showFileDialog, usePipelines } from "../files/index.ts";
import { LastRunIcon } from "../runs/index.ts";
import { Button } from "../ui/Button.tsx";
import { EmptyState } from "../ui/EmptyState.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { Link } from "./Link.tsx";
import { documentUrl, navigate } from "./router.ts";

export function HomePage(): ReactNode {
  const { listed, error } = usePipelines();
  if (!listed) return error ? <EmptyState title="Cannot list the pipelines">{error}</EmptyState> : <Spinner />;
  const create = (
    <>
      <Button icon={FileUp} onClick={() => showImport(true)}>
        Import…
      </Button>
      <Button icon={LayoutTemplate} onClick={() => navigate("/templates")}>
        From a template
      </Button>
      <Button variant="primary" icon={Plus} onClick={() => showFileDialog({ kind: "new" })}>
        Create a pipeline
      </Button>
    </>
  );
  if (listed.length === 0) {
    return (
      <EmptyState icon={NotebookText} title="This project has no pipelines yet" actions={create}>
        A pipeline is a markdown runbook whose cells run shell commands, Claude Code, git and approvals. It lives in
        your repository, and runs here or from the command line.
      </EmptyState>
    );
  }
  return (
    <div className="page-column">
      <header className="page-header">
        <h1 className="spacer">Pipelines</h1>
        {create}
      </header>
      <ul className="page-list">
        {listed.map(({ path, title }) => (
          <li key={path}>
            <Link href={documentUrl(path)}>
              <FileText size={15} className="muted" aria-hidden />
              <strong className="truncate">{title || nameOf(path)}</strong>
              <span className="muted truncate">{path}</span>
              <span className="spacer" />
              <LastRunIcon path={path} />
            </Link>
          </li>
        ))}
      </ul>
    </div>
  );
}
