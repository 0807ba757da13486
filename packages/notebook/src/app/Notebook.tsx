import { type ReactNode, useLayoutEffect } from "react";
import { BlockList } from "../cells/BlockList.tsx";
import { DocumentContext, showDocument } from "../document/context.ts";
import type { OpenDocument } from "../document/store.ts";
import { usePreferences } from "./preferences.ts";
import { SidePanel } from "./SidePanel.tsx";

/** An open document, with the side panel beside it. */
export function Notebook({ doc }: { doc: OpenDocument }): ReactNode {
  const panel = usePreferences((state) => state.panel);
  useLayoutEffect(() => showDocument(doc), [doc]);
  return (
    <DocumentContext value={doc}>
      <div className="notebook">
        <div className="notebook-main">
          <BlockList />
        </div>
        {panel && <SidePanel />}
      </div>
    </DocumentContext>
  );
}
