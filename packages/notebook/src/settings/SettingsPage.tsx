import "./settings.css";
import { formatCount } from "@lanebook/engine";
import { AppWindow } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { api, unwrap } from "../api/index.ts";
import { checkClaude } from "../api/KernelStatus.tsx";
import { useAnswer } from "../api/useAnswer.ts";
import { MODELS } from "../cells/forms/models.ts";
import { Button } from "../ui/Button.tsx";
import { EmptyState } from "../ui/EmptyState.tsx";
import { Spinner } from "../ui/Spinner.tsx";
import { StatusIcon } from "../ui/StatusIcon.tsx";
import { useInstallOffer } from "./install.ts";
import { SettingField } from "./SettingField.tsx";

const ask = () => unwrap(api.settings.$get());

export default function SettingsPage(): ReactNode {
  const [answer, refresh] = useAnswer(ask, "settings-changed");
  if (!answer) return <Spinner />;
  if (answer instanceof Error) return <EmptyState title="Cannot read the settings">{answer.message}</EmptyState>;
  const { settings, file, executable, claudeFromEnvironment, usualTracker, runsPastRetention } = answer;
  const saved = (): void => {
    toast("Saved", { id: "setting" });
    refresh();
  };
  const prune = () =>
    unwrap(api.settings.prune.$post())
      .then(({ removed }) => toast(`Removed ${formatCount(removed, "run")}`))
      .catch((error: Error) => toast.error(error.message))
      .finally(refresh);

  return (
    <div className="page-column settings">
      <header className="page-header">
        <h1>Settings</h1>
      </header>
      <p className="muted page-lead">
        They hold for all your projects and for the command line, and are kept in <code>{file}</code>.
      </p>
      <Section title="Claude Code">
        <p className="setting-fact" data-claude>
          <StatusIcon status={executable ? "succeeded" : "failed"} size={14} />
          <span className="spacer">
            {executable ? <code>{executable}</code> : "Not found. Install it, or give its path below."}
          </span>
          {executable && <Button onClick={() => void checkClaude()}>Check</Button>}
        </p>
        <SettingField
          name="claude"
          label="Executable"
          value={settings.claude}
          placeholder="claude, on PATH"
          hint={
            claudeFromEnvironment
              ? `This kernel was started with LANEBOOK_CLAUDE=${claudeFromEnvironment}, which wins over this.`
              : "A path, or the name of a program on PATH."
          }
          onSaved={saved}
        />
        <SettingField
          name="defaultModel"
          label="Default model"
          value={settings.defaultModel}
          placeholder="Claude Code chooses"
          suggestions={MODELS}
          hint="For an AI cell whose options, defaults and agent name none."
          onSaved={saved}
        />
      </Section>
      <Section title="History">
        <SettingField
          name="retentionDays"
          label="Days to keep runs"
          value={settings.retentionDays}
          placeholder="For ever"
          hint="Older runs and their logs are removed when a kernel starts, and daily. Live and parked runs stay, and so do the totals of cost."
          onSaved={saved}
        />
        {runsPastRetention > 0 && (
          <p className="setting-fact warning">
            <span className="spacer">The next pruning removes {formatCount(runsPastRetention, "run")}.</span>
            <Button onClick={() => void prune()}>Remove now</Button>
          </p>
        )}
      </Section>
      <Section title="Faults">
        <SettingField
          name="issueTracker"
          label="Issue tracker"
          value={settings.issueTracker}
          placeholder={usualTracker ?? "None: reports can only be copied"}
          hint="The address of a GitHub repository or its issues, for reporting a fault in Lanebook."
          onSaved={saved}
        />
      </Section>
      <Section title="Desktop window">
        <Install />
      </Section>
    </div>
  );
}

function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section>
      <h2>{title}</h2>
      <div className="settings-fields">{children}</div>
    </section>
  );
}

function Install(): ReactNode {
  const accept = useInstallOffer((offer) => offer.accept);
  const how = matchMedia("(display-mode: standalone)").matches
    ? "This is the installed window."
    : accept
      ? "Give Lanebook a window and an icon of its own."
      : "For a window of its own, choose Install in Chrome's or Edge's menu, or Add to Dock in Safari's.";
  return (
    <p className="setting-fact">
      <span className="spacer">
        {how} It needs <code>lanebook</code> running on port {location.port}.
      </span>
      {accept && (
        <Button icon={AppWindow} onClick={accept}>
          Install
        </Button>
      )}
    </p>
  );
}
