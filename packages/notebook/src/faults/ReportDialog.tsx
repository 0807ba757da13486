import type { RepeatedFault } from "@lanebook/kernel/server";
import { Copy, ExternalLink } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "../app/Link.tsx";
import { copyText } from "../outputs/clipboard.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Field, Input, TextArea } from "../ui/Field.tsx";
import { issueFor, issueLink, issueThatFits, LONGEST_LINK } from "./issue.ts";

interface ReportDialogProps {
  fault: RepeatedFault;
  tracker?: string;
  onClose: () => void;
}

/** Shows all that a report would send. Nothing leaves the machine until the person follows its link. */
export function ReportDialog({ fault, tracker, onClose }: ReportDialogProps): ReactNode {
  const [issue, setIssue] = useState(() => (tracker ? issueThatFits(fault, tracker) : issueFor(fault)));
  const link = tracker && issueLink(tracker, issue);
  const tooLong = (link?.length ?? 0) > LONGEST_LINK;
  const actions = (
    <>
      <Button
        variant={link ? "default" : "primary"}
        icon={Copy}
        onClick={() => void copyText(`${issue.title}\n\n${issue.body}`, "Copied the report")}
      >
        Copy the report
      </Button>
      {link && !tooLong && (
        <a className="button primary" href={link} target="_blank" rel="noreferrer">
          <ExternalLink size={14} aria-hidden />
          Open at {new URL(link).host}
        </a>
      )}
    </>
  );
  return (
    <Dialog
      title="Report this fault"
      description="The secrets that Lanebook knows or recognises are masked. Read it, and take out anything else that is private."
      onClose={onClose}
      actions={actions}
      wide
    >
      {!link && (
        <p className="report-note">
          No issue tracker is set, and this package names none. Copy the report, or name a tracker in{" "}
          <Link href="/settings">Settings</Link>.
        </p>
      )}
      <Field label="Title">
        <Input value={issue.title} onChange={({ target }) => setIssue({ ...issue, title: target.value })} />
      </Field>
      <Field label="Report" error={tooLong && "This is too long for a link. Shorten it, or copy it."}>
        <TextArea
          className="report-text"
          rows={11}
          spellCheck={false}
          value={issue.body}
          onChange={({ target }) => setIssue({ ...issue, body: target.value })}
        />
      </Field>
      {link && (
        <div className="field">
          <span className="field-label">The link, in full</span>
          <code className="report-link">{link}</code>
        </div>
      )}
    </Dialog>
  );
}
