import { type Placement, waitsOf } from "@lanebook/document";
import type { GraphEdge, GraphNode } from "@lanebook/lanes";
import { Workflow } from "lucide-react";
import { type ReactNode, type Ref, useCallback, useEffect, useMemo, useState } from "react";
import { toast } from "sonner";
import { useStore } from "zustand";
import { useShallow } from "zustand/shallow";
import { extendSelection } from "../../cells/selection.ts";
import { findCommand, runCommand, useCommands } from "../../commands/registry.ts";
import { useDocument, useDocumentState } from "../../document/context.ts";
import { Button } from "../../ui/Button.tsx";
import { EmptyState } from "../../ui/EmptyState.tsx";
import { edgeId } from "../flow/elements.ts";
import { type FlowEditing, FlowView, nodeIdAt } from "../flow/FlowView.tsx";
import { showStep } from "../show-step.ts";
import type { ViewHandle } from "../Toolbar.tsx";
import type { DocumentGraph } from "../useDocumentGraph.ts";
import { add, connect, placementAt, selectedCells } from "./actions.ts";
import { Chooser, Picker, type Question } from "./Chooser.tsx";
import { builderCommands } from "./commands.ts";
import { Palette, useKindDrop } from "./Palette.tsx";
import { positionsOf } from "./positions.ts";

const NOT_WRITTEN = "Only the cells that are written in this document can be changed here.";

/** Why an edge that no `needs` can spell is there. */
const FIXED: Partial<Record<NonNullable<GraphEdge["why"]>, string>> = {
  approval: "An approval holds back every cell below it. Move the cell above the approval to free it.",
  reference: "The cell reads the other's value. Take the reference out of it to remove this edge.",
  final: "The cell waits for the final version of work that may be done again.",
  handler: "Handlers of one cell run in the order in which they are written.",
};

const ACTIONS = {
  "graph.add": "Add next",
  "graph.connect": "Connect",
  "graph.edges": "Edges",
  "cell.options": "Options",
};

/** The open document's flow, and the means to change it. */
export function Builder({ graph, traitsOf, toggle, ref }: DocumentGraph & { ref: Ref<ViewHandle> }): ReactNode {
  const doc = useDocument();
  const positions = positionsOf(doc);
  const offsets = useStore(positions.store);
  const selected = useDocumentState(useShallow(() => selectedCells(doc).map(({ id }) => id)));
  const focus = useDocumentState(() => doc.focusedCell()?.id);
  const [picked, setPicked] = useState<GraphNode>();
  const [question, setQuestion] = useState<Question>();
  useCommands(useMemo(() => builderCommands(doc, setQuestion), [doc]));
  useEffect(() => Picker.load(), []);

  // A node of a run, such as an item, stands for its cell if it is the one that was clicked.
  const standIn = picked && selected.includes(picked.cell ?? "") ? picked.id : undefined;
  const isSelected = useMemo(() => {
    const ids = new Set([...selected, standIn]);
    return ({ id }: GraphNode) => ids.has(id);
  }, [selected, standIn]);
  const cellOf = (id: string | undefined) => doc.getState().pipeline.byId.get(id ?? "");
  const say = (text: string): void => void toast.info(text, { position: "bottom-center" });

  const drop = useKindDrop((kind, target) => {
    const edge = graph.edges.find((each) => edgeId(each) === target?.getAttribute("data-id"));
    const [from, to] = [cellOf(edge?.via ?? edge?.from), cellOf(edge?.to)];
    const node = graph.nodes.find(({ id }) => id === (edge?.from ?? nodeIdAt(target)));
    const placement: Placement =
      from && to && waitsOf(to).has(from.id) ? { after: from.id, before: to.id } : placementAt(cellOf(node?.cell));
    add(doc, kind, placement);
  });

  const editing: FlowEditing = {
    onMove: (next) => positions.change(next),
    onToggle: toggle,
    onBlankClick: () => doc.blur(),
    onOpen: () => runCommand("cell.options"),
    onConnect(from, to, at) {
      if (to === undefined) setQuestion({ type: "kind", placement: { after: from }, at });
      else if (cellOf(to)) connect(doc, from, to);
      else say(NOT_WRITTEN);
    },
    onEdgeClick({ from, via = from, to, why, kind }, at) {
      const cell = cellOf(to);
      if (!cell) say(NOT_WRITTEN);
      else if (kind !== "data" && waitsOf(cell).has(via)) setQuestion({ type: "edge", from: via, cell, at });
      else say((why && FIXED[why]) ?? "A cell starts no sooner than the container that it is in.");
    },
  };
  const closeQuestion = useCallback(() => {
    setQuestion(undefined);
    doc.refocus();
  }, [doc]);

  return (
    <div className="builder" {...drop}>
      <FlowView
        {...{ ref, graph, traitsOf, offsets, isSelected, editing }}
        focus={standIn ?? focus}
        onPick={(node, { shiftKey, ctrlKey, metaKey }) => {
          const key = doc.getState().places.find(({ cell }) => cell?.id === node.cell)?.node.key;
          setPicked(node.id === node.cell ? undefined : node);
          if (key && selected.length > 0 && (shiftKey || ctrlKey || metaKey)) extendSelection(doc, key);
          else showStep(doc, node);
        }}
      />
      {graph.nodes.length === 0 && (
        <EmptyState icon={Workflow} title="No cells yet">
          Drag one here from below, or click it.
        </EmptyState>
      )}
      <Actions count={selected.length} />
      <Palette onAdd={(kind) => add(doc, kind, placementAt(selectedCells(doc).at(-1)))} />
      {question && <Chooser question={question} onClose={closeQuestion} />}
    </div>
  );
}

/** What can be done to the selection. */
function Actions({ count }: { count: number }): ReactNode {
  const shown = Object.entries(count > 1 ? { "graph.group": "Group as parallel" } : count === 1 ? ACTIONS : {});
  const hasEdges = useDocumentState(() => findCommand("graph.edges")?.enabled?.() ?? true);
  return (
    <div className="builder-actions">
      {count === 0 && <span className="truncate">Drag a kind onto a cell, an edge or the background</span>}
      {count > 1 && <span>{count} cells</span>}
      {shown.map(([id, label]) => (
        <Button
          key={id}
          small
          variant="ghost"
          title={`${findCommand(id)?.title} (${findCommand(id)?.keys?.[0]})`}
          disabled={id === "graph.edges" && !hasEdges}
          onClick={() => runCommand(id)}
        >
          {label}
        </Button>
      ))}
    </div>
  );
}
