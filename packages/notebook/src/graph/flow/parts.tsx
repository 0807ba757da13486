import { isKind, type Kind } from "@lanebook/document";
import type { GraphNode } from "@lanebook/lanes";
import { type EdgeProps, Handle, type NodeProps, Position } from "@xyflow/react";
import { ChevronsDownUp, ChevronsUpDown, TriangleAlert } from "lucide-react";
import { type CSSProperties, memo } from "react";
import { kindLook } from "../../cells/kinds.ts";
import { classes } from "../../ui/classes.ts";
import { StatusIcon } from "../../ui/StatusIcon.tsx";
import type { FlowEdge, LaneNode, StepNode } from "./elements.ts";

const KIN = { item: "each", items: "each", round: "loop", subagent: "ai", turn: "ai" } as const;

const LETTER_PX = 6;
const LINE_PX = 16;

const kindOf = (kind: GraphNode["kind"]): Kind => (isKind(kind) ? kind : KIN[kind]);

/** Every step has both handles, since React Flow draws no edge to a node in which it finds none. */
const Step = memo(function Step({ id, data, width = 0, height = 0 }: NodeProps<StepNode>) {
  const { kind, title, detail, status, pill, editable, problem, stale, toggle, open } = data;
  const { icon: Icon, color } = kindLook(kindOf(kind));
  const isTall = height > 3 * LINE_PX;
  // The icon tells the kind, so a long title may have the line that would only name it.
  const takesDetail = !pill && !isTall && detail === kind && title.length * LETTER_PX > width - 28;
  // Half a figure is worse than none, so a pill that is short of room keeps to the first.
  const isCrowded = pill && (title.length + (detail?.length ?? 0)) * LETTER_PX > width - 36;
  const ToggleIcon = open ? ChevronsDownUp : ChevronsUpDown;
  return (
    <div
      className={classes("flow-step", pill && "pill", isTall && "tall", problem && "faulty", stale && "stale")}
      style={{ "--kind": color } as CSSProperties}
      data-node-id={id}
      data-node-status={status}
    >
      <Handle type="target" position={Position.Top} isConnectableStart={false} isConnectable={Boolean(editable)} />
      <button type="button" title={[title, detail, stale && "out of date", problem].filter(Boolean).join("\n")}>
        {problem ? (
          <TriangleAlert size={12} aria-label="has an error" />
        ) : status && status !== "pending" ? (
          <StatusIcon status={status} size={12} />
        ) : (
          <Icon size={12} aria-hidden />
        )}
        <strong className={isTall || takesDetail ? "wraps" : "truncate"}>{title}</strong>
        {detail !== title && !takesDetail && (
          <span className="truncate">{isCrowded ? detail?.split(" · ")[0] : detail}</span>
        )}
      </button>
      {toggle && (
        <button type="button" className="nodrag" data-toggle title={toggle} aria-label={toggle} aria-expanded={open}>
          <ToggleIcon size={12} aria-hidden />
        </button>
      )}
      <Handle type="source" position={Position.Bottom} isConnectable={Boolean(editable)} />
    </div>
  );
});

const Band = memo(function Band({ data: { title } }: NodeProps<LaneNode>) {
  return <div className="flow-lane truncate">{title}</div>;
});

const Route = memo(function Route({ data }: EdgeProps<FlowEdge>) {
  return (
    <>
      <path className="flow-reach" d={data?.path} />
      <path className="flow-line" d={data?.path} />
      <path className="flow-tip" d={data?.tip} />
    </>
  );
});

export const NODE_TYPES = { step: Step, lane: Band };
export const EDGE_TYPES = { route: Route };
