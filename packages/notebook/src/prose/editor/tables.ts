import { $createParagraphNode, $createTextNode, $isElementNode, type ElementNode, type RangeSelection } from "lexical";
import { $around, $createBlock, $kindOf, $leafOf, $blocksIn, $parentBlock, type BlockNode } from "./nodes.ts";

const $rowOf = (cell: ElementNode) => $parentBlock(cell);
const $rowsAround = (cell: ElementNode) => $blocksIn($parentBlock($rowOf(cell)));
const $isBlank = (row: ElementNode) => $blocksIn(row).every((cell) => cell.isEmpty());

export function $createTable(titles: string[]): BlockNode {
  const row = (texts: string[]) =>
    $createBlock(
      { type: "tableRow" },
      ...texts.map((text) => $createBlock({ type: "tableCell" }, ...(text ? [$createTextNode(text)] : []))),
    );
  return $createBlock({ type: "table" }, row(titles), row(titles.map(() => "")));
}

export function $addRow(cell: ElementNode): void {
  const header = $rowsAround(cell).slice(0, 1).flatMap($blocksIn);
  const row = $createBlock({ type: "tableRow" }, ...header.map(({ head }) => $createBlock(head)));
  $rowOf(cell).insertAfter(row);
  row.selectStart();
}

export function $addColumn(cell: ElementNode): void {
  const column = cell.getIndexWithinParent();
  for (const row of $rowsAround(cell)) row.getChildAtIndex(column)?.insertAfter($createBlock({ type: "tableCell" }));
  cell.getNextSibling()?.selectStart();
}

function $removeTable(cell: ElementNode): void {
  $rowOf(cell).getParentOrThrow().replace($createParagraphNode()).select();
}

export function $removeRow(cell: ElementNode): void {
  const row = $rowOf(cell);
  const neighbour = row.getPreviousSibling() ?? row.getNextSibling();
  if (!neighbour) return $removeTable(cell);
  neighbour.selectEnd();
  row.remove();
}

export function $removeColumn(cell: ElementNode): void {
  const [column, rows] = [cell.getIndexWithinParent(), $rowsAround(cell)];
  const neighbour = cell.getPreviousSibling() ?? cell.getNextSibling();
  if (!neighbour) return $removeTable(cell);
  neighbour.selectEnd();
  for (const row of rows) row.getChildAtIndex(column)?.remove();
}

/** Tab. Past the last cell it adds a row. */
export function $stepCell(cell: ElementNode, direction: -1 | 1): void {
  const cells = $rowsAround(cell).flatMap((row) => row.getChildren());
  const next = cells[cells.findIndex((each) => each.is(cell)) + direction];
  if (next) next.selectEnd();
  else if (direction > 0) $addRow(cell);
}

/** Enter goes down a row, adds one at the foot, and leaves the table from a last row that is empty. */
export function $enterInCell(cell: ElementNode): void {
  const row = $rowOf(cell);
  const below = $rowsAround(cell)[row.getIndexWithinParent() + 1];
  if (below) return void (below.getChildAtIndex(cell.getIndexWithinParent()) ?? below).selectEnd();
  if (!$isBlank(row) || !row.getPreviousSibling()) return $addRow(cell);
  row.getParentOrThrow().insertAfter($createParagraphNode()).selectStart();
  row.remove();
}

/** Cells never join. Backspace at the start of an empty row removes it. */
export function $backspaceInCell(cell: ElementNode): void {
  if (!cell.getPreviousSibling() && $isBlank($rowOf(cell))) $removeRow(cell);
  else $stepCell(cell, -1);
}

/** Empties a selection that starts or ends inside a table. Lexical would join the cells and shift the columns. */
export function $clearAcrossCells(selection: RangeSelection): boolean {
  const points = selection.isBackward() ? [selection.focus, selection.anchor] : [selection.anchor, selection.focus];
  const [first, last] = points.map((point) => $leafOf(point.getNode()));
  if (!first || !last || first.is(last) || ![first, last].some((leaf) => $kindOf(leaf) === "tableCell")) return false;
  const content = selection.extract().filter((node) => !$isElementNode(node));
  const leaves = new Set(content.flatMap((node) => $leafOf(node) ?? []));
  const tables = new Set([...leaves].flatMap((leaf) => $around(leaf, "table") ?? []));
  for (const node of content) node.remove();
  first.selectEnd();
  for (const leaf of leaves) if (leaf.isEmpty() && !leaf.is(first) && $kindOf(leaf) !== "tableCell") leaf.remove();
  for (const table of tables) {
    if (!$blocksIn(table).every($isBlank)) continue;
    if (table.isParentOf(first)) $removeTable(first);
    else table.remove();
  }
  return true;
}
