import { type ReactNode, useEffect, useLayoutEffect, useMemo } from "react";
import { useStore } from "zustand";
import { BlocksView } from "../cells/BlocksView.tsx";
import { documentCommands } from "../cells/commands.ts";
import { ReferenceCard } from "../code/ReferenceCard.tsx";
import { useCommands } from "../commands/registry.ts";
import { keepChecked } from "../document/checking.ts";
import { DocumentContext, showDocument } from "../document/context.ts";
import type { OpenDocument } from "../document/store.ts";
import { loadableComponent } from "../ui/loadable.tsx";
import { usePreferences } from "./preferences.ts";
import { SidePanel } from "./SidePanel.tsx";

const SourceView = loadableComponent(async () => (await import("../code/SourceView.tsx")).SourceView);

/** An open document, with the side panel beside it. */
export function Notebook({ doc }: { doc: OpenDocument }): ReactNode {
  const panel = usePreferences((state) => state.panel);
  const view = useStore(doc, (state) => state.view);
  useLayoutEffect(() => showDocument(doc), [doc]);
  useEffect(() => keepChecked(doc), [doc]);
  useCommands(useMemo(() => documentCommands(doc), [doc]));
  return (
    <DocumentContext value={doc}>
      <div className="notebook">
        <div className="notebook-main">{view === "source" ? <SourceView /> : <BlocksView />}</div>
        {panel && <SidePanel />}
        <ReferenceCard />
      </div>
    </DocumentContext>
  );
}
