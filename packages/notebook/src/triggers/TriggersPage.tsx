import "./triggers.css";
import type { TriggerStanding } from "@lanebook/kernel/server";
import { Copy, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { api, unwrap } from "../api/index.ts";
import { useAnswer } from "../api/useAnswer.ts";
import { Link } from "../app/Link.tsx";
import { documentUrl } from "../app/router.ts";
import { runUrl } from "../history/urls.ts";
import { formatWhen } from "../history/wording.ts";
import { Banner } from "../ui/Banner.tsx";
import { Button } from "../ui/Button.tsx";
import { EmptyState } from "../ui/EmptyState.tsx";
import { Spinner } from "../ui/Spinner.tsx";

const ask = () => unwrap(api.triggers.$get());

const STATES = { off: "Off", on: "On", changed: "Paused: the pipeline has changed" };

export default function TriggersPage(): ReactNode {
  const [listing, load] = useAnswer(ask, "pipelines-changed", "holdings");

  if (!listing) return <Spinner />;
  if (listing instanceof Error) return <EmptyState title="Cannot list the triggers">{listing.message}</EmptyState>;
  if (listing.triggers.length === 0) {
    return (
      <EmptyState icon={Zap} title="No pipeline has triggers">
        Add <code>{'triggers: {schedule: "0 7 * * 1-5"}'}</code> or <code>{"triggers: {webhook: true}"}</code> to a
        pipeline's frontmatter. It does nothing until you enable it here.
      </EmptyState>
    );
  }
  return (
    <div className="page-column">
      <header className="page-header">
        <h1>Triggers</h1>
      </header>
      {listing.webhookOrigin === undefined && (
        <Banner>
          Enabled triggers fire while <code>lanebook serve</code> runs in this project. This notebook fires none.
        </Banner>
      )}
      <ul className="triggers">
        {listing.triggers.map((trigger) => (
          <Trigger key={trigger.file} trigger={trigger} origin={listing.webhookOrigin} onChange={load} />
        ))}
      </ul>
    </div>
  );
}

function Trigger({
  trigger,
  origin = "",
  onChange,
}: {
  trigger: TriggerStanding;
  origin?: string;
  onChange(): void;
}): ReactNode {
  const { file, state, fingerprint, schedule, webhook, hook, nextAt, last, problem } = trigger;
  const act = (work: Promise<unknown>): void =>
    void work.catch((error: Error) => toast.error(error.message)).finally(onChange);
  const copySecret = async (): Promise<void> => {
    const { secret = "" } = await unwrap(api.triggers.secret.$post({ json: { file } }));
    await navigator.clipboard.writeText(secret);
    toast.success("Copied the webhook's secret");
  };
  return (
    <li data-trigger={file} data-state={state}>
      <header>
        <Link className="truncate" href={documentUrl(file)}>
          {file}
        </Link>
        <span className="trigger-state">{STATES[state]}</span>
        <span className="spacer" />
        {state !== "off" && (
          <Button onClick={() => act(unwrap(api.triggers.disable.$post({ json: { file } })))}>Disable</Button>
        )}
        {state !== "on" && fingerprint !== undefined && (
          <Button
            variant="primary"
            onClick={() => act(unwrap(api.triggers.enable.$post({ json: { file, fingerprint } })))}
          >
            {state === "changed" ? "Enable again" : "Enable"}
          </Button>
        )}
      </header>
      <dl>
        {problem && <Fact name="Problem">{problem}</Fact>}
        {schedule && (
          <Fact name="Schedule">
            <code>{schedule}</code>
            {nextAt !== undefined && <span className="muted">next: {formatWhen(nextAt)}</span>}
          </Fact>
        )}
        {webhook && (
          <Fact name="Webhook">
            {hook === undefined ? (
              <span className="muted">It gets an address and a secret when you enable it.</span>
            ) : (
              <code>{`POST ${origin}/hooks/${hook}`}</code>
            )}
            {hook !== undefined && (
              <Button small icon={Copy} onClick={() => act(copySecret())}>
                Copy secret
              </Button>
            )}
          </Fact>
        )}
        {last && (
          <Fact name="Last fired">
            <span>
              {formatWhen(last.at)} ·{" "}
              {last.run ? <Link href={runUrl(last.run)}>run {last.run}</Link> : `nothing ran, as ${last.skipped}`}
            </span>
          </Fact>
        )}
      </dl>
    </li>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt className="muted">{name}</dt>
      <dd>{children}</dd>
    </>
  );
}
