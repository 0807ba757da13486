import type { CellStatus, InstanceState } from "@lanebook/engine";
import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { resumeRun } from "../../runs/actions.ts";
import { costOf, type InstanceProps, useDuration } from "../../runs/Figures.tsx";
import { IconButton } from "../../ui/Button.tsx";
import { StatusIcon } from "../../ui/StatusIcon.tsx";
import { ChangeCount, sumChanges } from "../Diff.tsx";
import { useItemChanges } from "./changes.ts";

export const labelOf = ({ title, position }: InstanceState): string => title || `Item ${position + 1}`;

interface ItemRowProps extends InstanceProps {
  status: CellStatus;
  row: number;
  shown: boolean;
  onChoose: () => void;
}

export function ItemRow({ run, instance, status, row, shown, onChoose }: ItemRowProps): ReactNode {
  const label = labelOf(instance);
  const duration = useDuration({ run, instance });
  const files = useItemChanges(run, instance, status).changes.flatMap((changes) => changes.files);
  const culprit =
    status === "failed" ? run.descendants(instance.key).findLast((inner) => inner.status === "failed") : undefined;
  const why = culprit?.reason ? `${culprit.title ?? culprit.id}: ${culprit.reason.message}` : instance.reason?.message;
  return (
    <div
      className="item-row"
      role="row"
      aria-rowindex={row + 2}
      aria-current={shown || undefined}
      data-item={label}
      data-status={status}
    >
      <span role="cell" className="item-name">
        <StatusIcon status={status} size={14} />
        <button type="button" className="truncate" title={label} onClick={onChoose}>
          {label}
        </button>
        <span className="truncate muted" title={why}>
          {why}
        </span>
      </span>
      <span role="cell">{files.length > 0 && <ChangeCount {...sumChanges(files)} />}</span>
      <span role="cell">{duration}</span>
      <span role="cell">{costOf({ run, instance })}</span>
      <span role="cell">
        {status === "failed" && run.state.status !== "running" && (
          <IconButton
            icon={RotateCw}
            label={`Retry ${label}`}
            onClick={() => void resumeRun(run, { retry: [instance.key] })}
          />
        )}
      </span>
    </div>
  );
}
