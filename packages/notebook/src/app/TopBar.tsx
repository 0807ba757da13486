import { Code, PanelLeft, Workflow } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { create } from "zustand";
import { api, onResync, unwrap } from "../api/index.ts";
import { DocumentContext, useCurrentDocument, useDocument, useDocumentState } from "../document/context.ts";
import { SaveState } from "../files/index.ts";
import { RunControls } from "../runs/index.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Link } from "./Link.tsx";
import { pageAt } from "./pages.ts";
import { togglePreference, usePreferences } from "./preferences.ts";
import { useDocumentPath, usePathname } from "./router.ts";

const useProject = create<{ name?: string }>(() => ({}));
// A kernel that cannot be reached has a banner of its own.
onResync(() => void unwrap(api.project.$get()).then(useProject.setState, () => {}));

export function TopBar(): ReactNode {
  const doc = useCurrentDocument();
  const path = useDocumentPath();
  const pathname = usePathname();
  const title = path?.split("/").at(-1) ?? pageAt(pathname)?.title;
  const project = useProject((state) => state.name);
  useEffect(() => {
    document.title = [title, project, "Lanebook"].filter(Boolean).join(" · ");
  }, [title, project]);
  return (
    <header className="top-bar">
      <IconButton icon={PanelLeft} label="Toggle sidebar" onClick={() => togglePreference("sidebar")} />
      <Link className="brand" href="/">
        Lanebook
      </Link>
      {project && (
        <Link className="top-bar-project muted truncate" href="/projects" title="Open another project">
          {project}
        </Link>
      )}
      {title && (
        <span className="top-bar-title truncate" title={path}>
          {title}
        </span>
      )}
      {doc && (
        <DocumentContext value={doc}>
          <DocumentTools />
        </DocumentContext>
      )}
    </header>
  );
}

function DocumentTools(): ReactNode {
  const doc = useDocument();
  const source = useDocumentState((state) => state.view === "source");
  const panel = usePreferences((state) => state.panel);
  return (
    <>
      <SaveState />
      <span className="spacer" />
      <RunControls />
      <Button icon={Code} aria-pressed={source} onClick={() => doc.toggleView()}>
        Source
      </Button>
      <Button icon={Workflow} aria-pressed={panel} onClick={() => togglePreference("panel")}>
        Graph
      </Button>
    </>
  );
}
