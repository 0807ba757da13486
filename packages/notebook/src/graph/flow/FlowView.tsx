import "@xyflow/react/dist/base.css";
import "./flow.css";
import { asidesOf, type GraphEdge, type GraphNode, layoutFlow, type WorkflowGraph } from "@lanebook/lanes";
import { ReactFlow, ReactFlowProvider } from "@xyflow/react";
import {
  type MouseEvent,
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useMemo,
  useRef,
  useState,
} from "react";
import type { ViewHandle } from "../Toolbar.tsx";
import { type Size, useSize } from "../useSize.ts";
import { atlasOf, partIn } from "./culling.ts";
import {
  boxOf,
  createRecycler,
  type Drawing,
  edgeId,
  edgesOf,
  type FlowEdge,
  type FlowNode,
  nodesOf,
  type Offsets,
} from "./elements.ts";
import { EDGE_TYPES, NODE_TYPES } from "./parts.tsx";
import { useCamera } from "./useCamera.ts";
import { useLayers } from "./useLayers.ts";

/** What the builder adds to the view. */
export interface FlowEditing {
  onMove: (offsets: Offsets) => void;
  /** A line was drawn from a node, and let go over another or over nothing. */
  onConnect: (from: string, to: string | undefined, at: DOMRect) => void;
  onEdgeClick: (edge: GraphEdge, at: DOMRect) => void;
  onOpen: (node: GraphNode) => void;
  onToggle: (node: GraphNode) => void;
  onBlankClick: () => void;
}

interface FlowViewProps extends Pick<Drawing, "isSelected" | "traitsOf" | "offsets"> {
  graph: WorkflowGraph;
  ref?: Ref<ViewHandle>;
  /** The node to keep in view. */
  focus?: string;
  onPick: (node: GraphNode, event: MouseEvent) => void;
  editing?: FlowEditing;
}

/** Up to this many nodes are all in the page, where the browser's search and a screen reader find them. */
const ALL_DRAWN = 300;

export const nodeIdAt = (element: EventTarget | null): string | undefined =>
  element instanceof Element ? element.closest<HTMLElement>("[data-node-id]")?.dataset.nodeId : undefined;

/** A graph as lanes that run downwards. It fills a flex column. */
export function FlowView(props: FlowViewProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  return (
    <div className="flow" ref={frame}>
      <ReactFlowProvider>{size && <Canvas {...props} size={size} />}</ReactFlowProvider>
    </div>
  );
}

function Canvas({ graph, size, ref, focus, onPick, editing, ...rest }: FlowViewProps & { size: Size }): ReactNode {
  const { isSelected, traitsOf } = rest;
  const layers = useLayers(graph);
  const layout = useMemo(() => layoutFlow(graph, layers, size.width), [graph, layers, size.width]);
  const camera = useCamera(layout, size, { keepsLeft: Boolean(editing), offsets: rest.offsets });
  useImperativeHandle(ref, () => camera);
  const atlas = useMemo(() => (graph.nodes.length > ALL_DRAWN ? atlasOf(graph, layout) : undefined), [graph, layout]);
  const shown = atlas && camera.region;
  const asides = useMemo(() => asidesOf(graph), [graph]);
  const [dragged, setDragged] = useState<Offsets>();
  const offsets = dragged ?? rest.offsets;
  const [recycle] = useState(() => ({ nodes: createRecycler<FlowNode>(), edges: createRecycler<FlowEdge>() }));
  const { nodes, edges } = useMemo(() => {
    const whole = { graph, layout, offsets, asides, isSelected, traitsOf };
    const drawing = atlas && shown ? partIn(whole, atlas, shown) : whole;
    return { nodes: recycle.nodes(nodesOf(drawing)), edges: recycle.edges(edgesOf(drawing)) };
  }, [graph, layout, offsets, asides, isSelected, traitsOf, atlas, shown, recycle]);
  const nodeOf = (id: string | undefined): GraphNode | undefined => graph.nodes.find((node) => node.id === id);

  function reveal(id: string | undefined): void {
    const node = nodeOf(id);
    if (node) camera.reveal(boxOf({ layout, offsets }, node));
  }
  const shownFocus = layout.nodes.has(focus ?? "") ? focus : undefined;
  const revealFocus = useEffectEvent(reveal);
  useEffect(() => revealFocus(shownFocus), [shownFocus]);

  function movedTo({ id, position }: FlowNode): Offsets {
    const { x = 0, y = 0 } = layout.nodes.get(id) ?? {};
    return new Map(rest.offsets).set(id, [Math.round(position.x - x), Math.round(position.y - y)]);
  }

  return (
    <ReactFlow
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      className={dragged && "moving"}
      data-layered={layers && ""}
      {...camera.props}
      panOnScroll
      panOnScrollSpeed={1}
      zoomOnDoubleClick={false}
      // The document owns the selection and the keys.
      elementsSelectable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      disableKeyboardA11y
      deleteKeyCode={null}
      selectionKeyCode={null}
      multiSelectionKeyCode={null}
      panActivationKeyCode={null}
      connectOnClick={false}
      nodesDraggable={Boolean(editing)}
      nodeDragThreshold={4}
      onFocus={({ target }) => target.matches(":focus-visible") && reveal(nodeIdAt(target))}
      onPaneClick={editing?.onBlankClick}
      onNodeClick={(event, { id }) => {
        const node = nodeOf(id);
        if (!node) editing?.onBlankClick();
        else if ((event.target as Element).closest("[data-toggle]")) editing?.onToggle(node);
        else onPick(node, event);
      }}
      onNodeDoubleClick={({ target }, { id }) => {
        const node = nodeOf(id);
        if (node && !(target as Element).closest("[data-toggle]")) editing?.onOpen(node);
      }}
      onNodeDrag={(_, node) => setDragged(movedTo(node))}
      onNodeDragStop={(_, node) => {
        setDragged(undefined);
        editing?.onMove(movedTo(node));
      }}
      onEdgeClick={
        editing &&
        (({ clientX, clientY }, { id }) => {
          const edge = graph.edges.find((each) => edgeId(each) === id);
          if (edge) editing.onEdgeClick(edge, new DOMRect(clientX, clientY));
        })
      }
      onConnectEnd={(event, { fromNode, toNode }) => {
        const { clientX = 0, clientY = 0 } = ("changedTouches" in event ? event.changedTouches[0] : event) ?? {};
        const under = document.elementFromPoint(clientX, clientY);
        const to = nodeIdAt(under) ?? toNode?.id;
        if (fromNode && to !== fromNode.id && under?.closest(".flow"))
          editing?.onConnect(fromNode.id, to, new DOMRect(clientX, clientY));
      }}
    />
  );
}
