import { Fragment, type ReactNode, useCallback } from "react";
import { api, unwrap } from "../api/index.ts";
import { unlessFailed, useAnswer } from "../api/useAnswer.ts";
import { Link } from "../app/Link.tsx";
import { documentUrl } from "../app/router.ts";
import { Markdown } from "../prose/index.ts";
import { Findings, findings } from "../ui/Findings.tsx";

/** What Claude Code would make of the text, as it is typed. */
export function AgentPreview({ text }: { text: string }): ReactNode {
  const agent = unlessFailed(
    useAnswer(useCallback(() => unwrap(api.agents.preview.$post({ json: { text } })), [text])),
  );
  if (!agent) return <section className="agent-preview" />;
  if ("skipped" in agent) {
    return (
      <section className="agent-preview" aria-label="Preview">
        <Findings label="Problems" items={findings("error", [`Claude Code would skip this file: ${agent.skipped}`])} />
      </section>
    );
  }
  const facts = Object.entries({
    Model: agent.model ?? "the caller's",
    Tools: agent.tools?.join(", ") ?? "all",
    Effort: agent.effort,
    "Most turns": agent["max-turns"],
    Permissions: agent.permissions,
  }).filter(([, value]) => value !== undefined);
  return (
    <section className="agent-preview library-stack" aria-label="Preview" tabIndex={0}>
      <h2>{agent.name}</h2>
      <Findings label="Problems" items={findings("warning", agent.warnings)} />
      <dl className="library-facts">
        {facts.map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
      <p className="agent-description">{agent.description}</p>
      <Markdown source={agent.prompt} />
    </section>
  );
}

export function UsedBy({ name }: { name: string }): ReactNode {
  const ask = useCallback(() => unwrap(api.agents.uses.$get({ query: { name } })), [name]);
  const uses = unlessFailed(useAnswer(ask, "pipelines-changed"));
  return (
    <p className="muted" data-used-by>
      {!uses ? "\u00a0" : uses.length === 0 ? "No pipeline uses it." : "Used by "}
      {uses?.map(({ file, cells }, index) => (
        <Fragment key={file}>
          {index > 0 && ", "}
          <Link href={documentUrl(file)}>{file}</Link> ({cells.join(", ")})
        </Fragment>
      ))}
    </p>
  );
}
