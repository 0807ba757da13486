import { FileQuestion, FileWarning } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { toast } from "sonner";
import { createFile, FileNotices, openFile, useOpenings } from "../files/index.ts";
import { ScratchNotice } from "../templates/ScratchNotice.tsx";
import { Button } from "../ui/Button.tsx";
import { EmptyState } from "../ui/EmptyState.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { Notebook } from "./Notebook.tsx";

export function DocumentPage({ path }: { path: string }): ReactNode {
  const opening = useOpenings((openings) => openings.get(path));
  useEffect(() => void openFile(path), [path]);
  const create = () =>
    createFile(path, "").then(
      () => openFile(path),
      (error: Error) => toast.error(error.message),
    );

  switch (opening?.state) {
    case undefined:
      return <Spinner label={`Opening ${path}…`} />;
    case "missing":
      return (
        <EmptyState
          icon={FileQuestion}
          title="There is no such file"
          actions={<Button onClick={() => void create()}>Create it</Button>}
        >
          The project has no {path}. It may have been renamed, or be on another branch.
        </EmptyState>
      );
    case "failed":
      return (
        <EmptyState
          icon={FileWarning}
          title={`Cannot open ${path}`}
          actions={<Button onClick={() => void openFile(path)}>Try again</Button>}
        >
          {opening.message}
        </EmptyState>
      );
    case "open":
      return (
        <>
          <FileNotices session={opening.session} />
          <ScratchNotice key={path} path={path} doc={opening.session.doc} />
          <Notebook doc={opening.session.doc} />
        </>
      );
  }
}
