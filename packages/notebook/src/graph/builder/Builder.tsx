import { type Placement, waitsOf } from "@lanebook/document";
import type { GraphEdge, GraphNode } from "@lanebook/lanes";
import { Workflow } from "lucide-react";
import { type ReactNode, type Ref, useCallback, useEffect, useMemo, useState } from "react";
import { toast } from "sonner";
import { useStore } from "zustand";
import { useShallow } from "zustand/shallow";
import { extendSelection } from "../../cells/selection.ts";
import { runCommand, useCommands } from "../../commands/registry.ts";
import { useDocument, useDocumentState } from "../../document/context.ts";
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
import { SelectionBar } from "./SelectionBar.tsx";

const NOT_WRITTEN = "Only the cells that are written in this document can be changed here.";

/** Why an edge that no `needs` can spell is there. */
const FIXED: Partial<Record<NonNullable<GraphEdge["why"]>, string>> = {
  approval: "An approval holds back every cell below it. Move the cell above the approval to free it.",
  reference: "The cell reads the other's value. Take the reference out of it to remove this edge.",
  final: "The cell waits for the final version of work that may be done again.",
  handler: "Handlers of one cell run in the order in which they are written.",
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

  // A cell that repeats has a node in each item or round. All stand for it, unless one of them was clicked.
  const standIn = picked && selected.includes(picked.cell ?? "") ? picked.id : undefined;
  const isSelected = useMemo(() => {
    const ids = new Set(selected);
    return ({ id, cell = "" }: GraphNode) =>
      id === standIn || (ids.has(cell) && (id === cell || (standIn === undefined && id.endsWith(`/${cell}`))));
  }, [selected, standIn]);
  const focused = graph.nodes.find((node) => (standIn ? node.id === standIn : node.cell === focus) && isSelected(node));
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
        focus={focused?.id}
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
      <SelectionBar count={selected.length} />
      <Palette onAdd={(kind) => add(doc, kind, placementAt(selectedCells(doc).at(-1)))} />
      {question && <Chooser question={question} onClose={closeQuestion} />}
    </div>
  );
}
