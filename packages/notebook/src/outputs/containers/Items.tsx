import "./items.css";
import {
  type CellStatus,
  formatCost,
  formatCount,
  type InstanceState,
  type Key,
  projectedCostUsd,
} from "@lanebook/engine";
import { Copy, RotateCw } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { resumeRun } from "../../runs/actions.ts";
import { askingInside, choose } from "../../runs/choices.ts";
import type { InstanceProps } from "../../runs/Figures.tsx";
import { STATUS_WORDS } from "../../runs/wording.ts";
import { Button } from "../../ui/Button.tsx";
import { classes } from "../../ui/classes.ts";
import { Input } from "../../ui/Field.tsx";
import { StatusIcon } from "../../ui/StatusIcon.tsx";
import { copyText } from "../clipboard.ts";
import { Diff } from "../Diff.tsx";
import { useRowWindow } from "../useRowWindow.ts";
import { useItemChanges } from "./changes.ts";
import { ItemRow, labelOf } from "./ItemRow.tsx";

/** As in items.css. */
const ROW_HEIGHT = 28;
const FILTER_FROM = 8;
const ORDER: CellStatus[] = [
  "waiting",
  "failed",
  "running",
  "succeeded",
  "interrupted",
  "cancelled",
  "blocked",
  "skipped",
  "pending",
];

/** The items of an `each`. The one that is `shown` is the one whose cells are on screen. */
export function Items(props: InstanceProps & { shown?: Key }): ReactNode {
  const items = props.run.children(props.instance.key);
  if (items.length > 0) return <ItemTable {...props} items={items} />;
  return props.instance.items?.listed === 0 && <div className="output-note">The list is empty.</div>;
}

function ItemTable({
  run,
  instance,
  shown,
  items,
}: InstanceProps & { shown?: Key; items: InstanceState[] }): ReactNode {
  const [wanted, setWanted] = useState<CellStatus>();
  const [search, setSearch] = useState("");

  const asking = askingInside(run);
  const statusOf = ({ key, status }: InstanceState): CellStatus => (asking.has(key) ? "waiting" : status);
  const counts = new Map<CellStatus, number>();
  for (const item of items) counts.set(statusOf(item), (counts.get(statusOf(item)) ?? 0) + 1);
  const text = search.toLowerCase();
  const rows = items.filter(
    (item) => (!wanted || statusOf(item) === wanted) && (!text || labelOf(item).toLowerCase().includes(text)),
  );
  const isPlain =
    items[0] && !run.descendants(items[0].key).some(({ kind }) => kind === "ai" || kind === "git") && !instance.costUsd;
  const failed = counts.get("failed") ?? 0;
  const current = run.state.instances.get(shown ?? "");
  const { changes, folder } = useItemChanges(run, current, current && statusOf(current));
  const diff = changes.map((each) => each.diff).join("");

  return (
    <div className="items">
      <div className="items-bar">
        <div className="output-tabs" role="group" aria-label="Filter by status">
          <button type="button" aria-pressed={!wanted} onClick={() => setWanted(undefined)}>
            {formatCount(items.length, "item")}
          </button>
          {ORDER.filter((status) => counts.has(status) || status === wanted).map((status) => (
            <button key={status} type="button" aria-pressed={status === wanted} onClick={() => setWanted(status)}>
              <span aria-hidden>
                <StatusIcon status={status} size={12} />
              </span>
              {(counts.get(status) ?? 0).toLocaleString("en")} {STATUS_WORDS[status].toLowerCase()}
            </button>
          ))}
        </div>
        <span className="spacer" />
        {items.length >= FILTER_FROM && (
          <Input
            type="search"
            aria-label="Filter the items"
            placeholder="Filter"
            value={search}
            onChange={({ target }) => setSearch(target.value)}
          />
        )}
        {failed > 0 && run.state.status !== "running" && (
          <Button small icon={RotateCw} onClick={() => void resumeRun(run, { retry: [instance.key] })}>
            Retry {failed} failed
          </Button>
        )}
      </div>
      <div
        className={classes("items-table", isPlain && "plain")}
        role="table"
        aria-label="Items"
        aria-rowcount={rows.length + 1}
      >
        <div className="item-row" role="row" aria-rowindex={1}>
          {["Item", "Diff", "Time", "Cost", ""].map((heading) => (
            <span key={heading} role="columnheader" aria-label={heading || "Retry"}>
              {heading}
            </span>
          ))}
        </div>
        <VirtualRows items={rows}>
          {(item, row) => (
            <ItemRow
              key={item.key}
              run={run}
              instance={item}
              status={statusOf(item)}
              row={row}
              shown={item.key === shown}
              onChoose={() => choose(run, instance.key, item.key)}
            />
          )}
        </VirtualRows>
      </div>
      <Projection instance={instance} />
      {current && (
        <div className="items-shown">
          Showing <code className="truncate">{labelOf(current)}</code>
          {folder && (
            <Button small variant="ghost" icon={Copy} title={folder} onClick={() => void copyText(folder)}>
              Copy the path of its worktree
            </Button>
          )}
        </div>
      )}
      {diff && <Diff key={shown} diff={diff} />}
    </div>
  );
}

/** A component of its own, so that scrolling does not filter and count the items again. */
function VirtualRows({
  items,
  children,
}: {
  items: InstanceState[];
  children: (item: InstanceState, row: number) => ReactNode;
}): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const { first, end, trackStyle, rowsStyle } = useRowWindow(scroller, items.length, ROW_HEIGHT);
  return (
    <div ref={scroller} className="items-rows" role="rowgroup">
      <div style={trackStyle}>
        <div style={rowsStyle}>{items.slice(first, end).map((item, index) => children(item, first + index))}</div>
      </div>
      {items.length === 0 && <div className="items-none">No item matches.</div>}
    </div>
  );
}

/** After a `limit` sample: what the whole list would cost, if the rest are like these. */
function Projection({ instance }: { instance: InstanceState }): ReactNode {
  const { listed = 0, taken = 0 } = instance.items ?? {};
  const usd = projectedCostUsd(instance);
  if (taken >= listed) return null;
  return (
    <div className="items-sample">
      <strong>
        A sample: {taken} of {formatCount(listed, "item")}.
      </strong>{" "}
      {usd !== undefined && `All of them would cost about ${formatCost(usd)}. `}
      Remove <code>limit</code> to run the rest.
    </div>
  );
}
