import { type ReactNode, useState } from "react";
import type { OpenDocument } from "../document/store.ts";
import { folderOf, nameOf, SHARED_FOLDER } from "../files/pipelines.ts";
import { Banner } from "../ui/Banner.tsx";
import { Button } from "../ui/Button.tsx";
import { loadableComponent } from "../ui/loadable.tsx";

const CopyDialog = loadableComponent(async () => (await import("./CopyDialog.tsx")).CopyDialog);

/** So that nobody edits a template's scratch copy in the belief that their team will get it. */
export function ScratchNotice({ path, doc }: { path: string; doc: OpenDocument }): ReactNode {
  const [source, setSource] = useState<string>();
  if (folderOf(path) !== `${SHARED_FOLDER}/.scratch`) return null;
  const copy = (
    <Button small onClick={() => setSource(doc.getState().source)}>
      Copy into the project…
    </Button>
  );
  return (
    <Banner actions={copy}>
      This is a scratch copy, which git ignores.
      {source !== undefined && (
        <CopyDialog
          title="Copy into the project"
          name={nameOf(path)}
          source={source}
          onClose={() => setSource(undefined)}
        />
      )}
    </Banner>
  );
}
