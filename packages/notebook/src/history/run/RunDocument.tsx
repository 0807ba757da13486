import "../../cells/blocks.css";
import "../../cells/cell.css";
import { type Block, bodyOf, type Cell, isContainer, parsePipeline, type Pipeline, slice } from "@lanebook/document";
import type { InstanceState } from "@lanebook/engine";
import { memo, type ReactNode, useMemo } from "react";
import { hasBody, languageOf } from "../../cells/CellBody.tsx";
import { optionsSummary } from "../../cells/CellHeader.tsx";
import { annotationsInBody } from "../../code/annotations.ts";
import { codeEditing } from "../../code/load.ts";
import { StaticCode } from "../../code/StaticCode.tsx";
import { InstanceOutput } from "../../outputs/index.ts";
import { InSteps } from "../../outputs/InSteps.tsx";
import { Markdown } from "../../prose/index.ts";
import { collectDefinitions, type Definitions } from "../../prose/markdown/parse.ts";
import { shownChild, useChoices } from "../../runs/choices.ts";
import { Figures } from "../../runs/Figures.tsx";
import type { TrackedRun } from "../../runs/tracked.ts";
import { sentence } from "../../runs/wording.ts";
import { classes } from "../../ui/classes.ts";
import { KindBadge } from "../../ui/KindBadge.tsx";
import { StatusIcon } from "../../ui/StatusIcon.tsx";

const CELLS_AT_ONCE = 200;

interface Place {
  run: TrackedRun;
  pipeline: Pipeline;
  definitions: Definitions;
  /** What the keys of the cells here start with: that of the item or round that is shown. */
  prefix?: string;
}

/** The document as the run read it, with each cell's output under it. Nothing in it can be edited. */
export function RunDocument({ run }: { run: TrackedRun }): ReactNode {
  const { sources, path, settings, notices } = run.state;
  const source = sources[path] ?? "";
  const parsed = useMemo(
    () => ({ pipeline: parsePipeline(source), definitions: collectDefinitions([source]) }),
    [source],
  );
  const values = Object.entries({ ...settings.inputs, ...settings.variables });
  useChoices();
  return (
    <div className="blocks-view run-document">
      <div className="blocks-column">
        {values.length > 0 && (
          <dl className="run-given" aria-label="Inputs">
            {values.map(([name, value]) => (
              <div key={name}>
                <dt className="muted">{name}</dt>
                <dd>{value || <i className="muted">empty</i>}</dd>
              </div>
            ))}
          </dl>
        )}
        {notices.map(
          ({ key, message }, index) =>
            key === undefined && (
              <p key={index} className="output-note">
                {sentence(message)}
              </p>
            ),
        )}
        <Blocks blocks={parsed.pipeline.blocks} place={{ run, ...parsed }} />
      </div>
    </div>
  );
}

function Blocks({ blocks, place }: { blocks: Block[]; place: Place }): ReactNode {
  const { run, pipeline, definitions } = place;
  const textOf = ({ span }: Block): string => slice(pipeline.source, span).replace(/^\uFEFF/, "");
  const shown = blocks.filter((block) => block.type === "cell" || (block.type === "prose" && /\S/.test(textOf(block))));
  return (
    <InSteps items={shown} step={CELLS_AT_ONCE} noun="block">
      {(block) =>
        block.type === "cell" ? (
          <RunCell key={block.cell.id} cell={block.cell} inside={block.children} place={place} />
        ) : (
          <div key={`at ${block.span.start}`} className="gap">
            <Markdown source={textOf(block)} base={run.file} definitions={definitions} />
          </div>
        )
      }
    </InSteps>
  );
}

function RunCell({ cell, inside, place }: { cell: Cell; inside: Block[]; place: Place }): ReactNode {
  const { run, pipeline, prefix = "" } = place;
  const { id, kind, title } = cell;
  const found = run.latest(prefix + id);
  const instance = found?.listed ? found : undefined;
  const status = instance?.status ?? "pending";
  const summary = optionsSummary(cell);
  return (
    <section
      className={classes("cell", isContainer(kind) && "container")}
      role="group"
      aria-label={title ?? id}
      data-cell-id={id}
      data-kind={kind}
      data-status={status}
    >
      <header className="cell-header">
        <span className="cell-grip">
          <StatusIcon status={status} />
        </span>
        <KindBadge kind={kind} />
        {title && <span className="cell-title truncate">{title}</span>}
        <code className="cell-id truncate">#{id}</code>
        <span className="cell-summary truncate" title={summary}>
          {summary}
        </span>
        <span className="spacer" />
        {instance && <Figures run={run} instance={instance} />}
      </header>
      {hasBody(cell) && <Body pipeline={pipeline} cell={cell} />}
      {instance && (
        <div className="cell-output" data-cell-output data-own-keys>
          <InstanceOutput
            key={instance.key}
            run={run}
            instance={instance}
            written={kind === "approval" ? bodyOf(pipeline, cell) : undefined}
            inDocument
          />
        </div>
      )}
      {inside.length > 0 && (
        <div className="cell-children">
          <Blocks blocks={inside} place={{ ...place, prefix: prefixInside(run, cell, instance) ?? prefix }} />
        </div>
      )}
    </section>
  );
}

/** Of an `each` or a `loop`. Before it has an item or a round, its cells match no instance. */
function prefixInside(run: TrackedRun, { kind }: Cell, instance: InstanceState | undefined): string | undefined {
  if (kind !== "each" && kind !== "loop") return undefined;
  return `${(instance && shownChild(run, instance)?.key) ?? ""}/`;
}

const Body = memo(function Body({ pipeline, cell }: { pipeline: Pipeline; cell: Cell }) {
  const editing = codeEditing.use();
  const [text, language] = [bodyOf(pipeline, cell), languageOf(pipeline, cell)];
  return (
    <div className={classes("cell-body", language && "code")}>
      <pre className="static-code">
        <StaticCode
          text={text}
          tokens={editing?.tokensOf(text, language)}
          annotations={annotationsInBody(pipeline, cell, false)}
        />
      </pre>
    </div>
  );
});
