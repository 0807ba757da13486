import "./faults.css";
import type { RepeatedFault } from "@lanebook/kernel/server";
import { Bug, Copy, Flag } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api, unwrap } from "../api/index.ts";
import { useAnswer } from "../api/useAnswer.ts";
import { copyText } from "../outputs/clipboard.ts";
import { formatWhen } from "../history/wording.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { EmptyState } from "../ui/EmptyState.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { headline } from "./issue.ts";
import { ReportDialog } from "./ReportDialog.tsx";

const SOURCES = { kernel: "Kernel", cli: "Command line", browser: "Browser" };

const ask = () => unwrap(api.faults.$get());
const asText = ({ at, source, during, versions, detail }: RepeatedFault): string =>
  `${at} ${source}: ${during}\n${versions}\n${detail}\n`;

export default function ErrorsPage(): ReactNode {
  const [log] = useAnswer(ask, "faults-changed");
  const [reported, setReported] = useState<RepeatedFault>();
  const [clearing, setClearing] = useState(false);
  if (!log) return <Spinner />;
  if (log instanceof Error) return <EmptyState title="Cannot read the error log">{log.message}</EmptyState>;
  const { faults, file, tracker } = log;
  return (
    <div className="page-column">
      <header className="page-header">
        <h1>Errors</h1>
        {faults.length > 0 && (
          <div className="fault-actions">
            <Button icon={Copy} onClick={() => void copyText(faults.map(asText).join("\n"))}>
              Copy all
            </Button>
            <Button onClick={() => setClearing(true)}>Clear</Button>
          </div>
        )}
      </header>
      <p className="muted page-lead">
        Faults in Lanebook itself, from <code>{file}</code>. A cell that fails shows in its run instead.
      </p>
      {faults.length === 0 && <EmptyState icon={Bug} title="No faults are in the log" />}
      {faults.map((fault) => (
        <details key={fault.source + fault.detail} className="fault" data-fault={fault.source}>
          <summary>
            <strong className="truncate">{headline(fault)}</strong>
            <span className="muted truncate">
              {SOURCES[fault.source]} · {formatWhen(Date.parse(fault.at))}
              {fault.times > 1 && ` · ${fault.times} times`} · {fault.during}
            </span>
          </summary>
          <pre>{fault.detail}</pre>
          <div className="fault-actions">
            <span className="muted spacer">{fault.versions}</span>
            <Button small icon={Copy} onClick={() => void copyText(asText(fault))}>
              Copy
            </Button>
            <Button small icon={Flag} onClick={() => setReported(fault)}>
              Report…
            </Button>
          </div>
        </details>
      ))}
      {reported && <ReportDialog fault={reported} tracker={tracker} onClose={() => setReported(undefined)} />}
      {clearing && <ClearDialog onClose={() => setClearing(false)} />}
    </div>
  );
}

function ClearDialog({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog
      title="Clear the error log?"
      onClose={onClose}
      onSubmit={() => void unwrap(api.faults.clear.$post()).then(onClose, (error: Error) => toast.error(error.message))}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="danger" type="submit">
            Clear the log
          </Button>
        </>
      }
    >
      Its faults are deleted, for every project. Runs and their logs stay.
    </Dialog>
  );
}
