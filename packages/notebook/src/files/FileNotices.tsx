import { type ReactNode, useState } from "react";
import { useStore } from "zustand";
import { navigate } from "../app/router.ts";
import { Banner } from "../ui/Banner.tsx";
import { Button } from "../ui/Button.tsx";
import { loadableComponent } from "../ui/loadable.tsx";
import { usePipelines } from "./pipelines.ts";
import type { FileSession } from "./session.ts";
import { closeFile, flush, followMove } from "./sessions.ts";

const ConflictDialog = loadableComponent(async () => (await import("./ConflictDialog.tsx")).ConflictDialog);

/** Says why the document cannot be saved, and offers the ways on. */
export function FileNotices({ session }: { session: FileSession }): ReactNode {
  const { unsaved, obstacle } = useStore(session.status);
  const [comparing, setComparing] = useState(false);
  if (comparing && obstacle?.kind !== "conflict") setComparing(false);

  switch (obstacle?.kind) {
    case "conflict":
      return (
        <Banner
          tone="warning"
          actions={
            <Button small onClick={() => setComparing(true)}>
              Compare and resolve
            </Button>
          }
        >
          <b>The file changed on disk, in lines that you were editing.</b> Both versions are kept until you choose.
          {comparing && (
            <ConflictDialog
              key={obstacle.onDisk.version}
              session={session}
              onDisk={obstacle.onDisk}
              onClose={() => setComparing(false)}
            />
          )}
        </Banner>
      );
    case "deleted":
      return <DeletedNotice session={session} unsaved={unsaved} />;
    case "refused":
      return (
        <Banner
          tone="error"
          actions={
            <Button small onClick={() => void flush()}>
              Try again
            </Button>
          }
        >
          <b>Cannot save.</b> {obstacle.message.replace(/\.?$/, ".")}{" "}
          {unsaved && "Your edits are kept in this browser."}
        </Banner>
      );
    default:
      return null;
  }
}

function DeletedNotice({ session, unsaved }: { session: FileSession; unsaved: boolean }): ReactNode {
  const from = session.path;
  const to = usePipelines(
    ({ listed }) => listed?.find(({ path, version }) => version === session.version && path !== from)?.path,
  );
  const close = () => {
    navigate("/");
    closeFile(from);
  };
  return (
    <Banner
      tone="warning"
      actions={
        <>
          {to && (
            <Button small onClick={() => followMove({ from, to })}>
              Continue there
            </Button>
          )}
          <Button small onClick={() => void session.restore()}>
            Restore the file
          </Button>
          <Button small onClick={close}>
            {unsaved ? "Discard my edits" : "Close"}
          </Button>
        </>
      }
    >
      <b>The file is no longer on disk.</b> {to ? `It seems to have moved to ${to}.` : "Its text is still here."}
    </Banner>
  );
}
