import { type Cell, waitsOf } from "@lanebook/document";
import type { Command } from "../../commands/registry.ts";
import type { OpenDocument } from "../../document/store.ts";
import { groupSelection, selectedCells } from "./actions.ts";
import type { Question } from "./Chooser.tsx";
import { positionsOf } from "./positions.ts";

/** All that the pointer can do in the graph, for the keyboard. */
export function builderCommands(doc: OpenDocument, ask: (question: Question) => void): Command[] {
  const group = "Graph";
  const onCell = (
    question: (cell: Cell) => Question,
    applies: (cell: Cell) => boolean = () => true,
  ): Pick<Command, "run" | "enabled"> => ({
    enabled() {
      const [cell, ...others] = selectedCells(doc);
      return cell !== undefined && others.length === 0 && applies(cell);
    },
    run: () => selectedCells(doc).map(question).forEach(ask),
  });
  return [
    {
      id: "graph.add",
      title: "Add a cell that follows this one",
      group,
      keys: ["N"],
      ...onCell(({ id }) => ({ type: "kind", placement: { after: id } })),
    },
    {
      id: "graph.connect",
      title: "Connect this cell to another",
      group,
      keys: ["L"],
      ...onCell((cell) => ({ type: "target", cell })),
    },
    {
      id: "graph.edges",
      title: "Change the edges into this cell",
      group,
      keys: ["E"],
      ...onCell(
        (cell) => ({ type: "edges", cell }),
        (cell) => waitsOf(cell).size > 0,
      ),
    },
    {
      id: "graph.group",
      title: "Group as parallel",
      group,
      keys: ["P"],
      enabled: () => selectedCells(doc).length > 1,
      run: () => groupSelection(doc),
    },
    { id: "graph.layout", title: "Auto-layout", group, run: () => positionsOf(doc).change(new Map()) },
  ];
}
