import { type ReactNode, useEffect } from "react";
import { DocumentContext, useCurrentDocument } from "../document/context.ts";
import { EarlyKeys } from "../ui/EarlyKeys.tsx";
import { afterStart, loadable } from "../ui/loadable.tsx";
import { MenuPopup } from "../ui/Menu.tsx";
import { type Overlay, useOverlay } from "./overlay.ts";

const dialogs = loadable(() => import("./dialogs.ts"));

export function Overlays(): ReactNode {
  const overlay = useOverlay((state) => state.overlay);
  const doc = useCurrentDocument();
  useEffect(() => {
    afterStart(dialogs.load);
    afterStart(MenuPopup.load);
  }, []);
  useEffect(() => () => useOverlay.setState({ overlay: undefined }), [doc]);
  return <DocumentContext value={doc}>{overlay && <OpenOverlay overlay={overlay} />}</DocumentContext>;
}

function OpenOverlay({ overlay }: { overlay: Overlay }): ReactNode {
  const all = dialogs.use();
  const doc = useCurrentDocument();
  if (!all) return <EarlyKeys />;
  if (overlay.type === "palette") return <all.Palette />;
  if (overlay.type === "keys") return <all.KeyList />;
  if (!doc) return null;
  switch (overlay.type) {
    case "settings":
      return <all.SettingsForm />;
    case "problems":
      return <all.ProblemPicker />;
    case "options":
      return <all.OptionsForm blockKey={overlay.key} />;
    case "insert":
      return <all.InsertMenu spot={overlay.spot} anchor={overlay.anchor} />;
  }
}
