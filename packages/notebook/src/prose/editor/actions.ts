import { $createParagraphNode, $formatText, type ElementNode, type TextFormatType } from "lexical";
import {
  BetweenHorizontalEnd,
  BetweenVerticalEnd,
  Bold,
  Code,
  Columns3,
  Heading2,
  Italic,
  List,
  ListOrdered,
  ListTodo,
  type LucideIcon,
  Rows3,
  Strikethrough,
  TextQuote,
} from "lucide-react";
import { $become, $toggleHeading, $toggleList, $toggleQuote, $toggleTask } from "./blocks.ts";
import { $around, $isVerbatim, $kindOf, type Caret } from "./nodes.ts";
import { $addColumn, $addRow, $createTable, $removeColumn, $removeRow } from "./tables.ts";

/** Each is a command of the palette, and one with an icon is also a button of the formatting bar. */
export interface Action {
  title: string;
  icon?: LucideIcon;
  keys?: string[];
  /** `text` works on selected text, `line` on paragraphs and headings, `table` in a cell. */
  on: "text" | "line" | "table";
  format?: TextFormatType;
  $run(caret: Caret): unknown;
}

const style = (title: string, icon: LucideIcon, format: TextFormatType, keys: string): Action => ({
  title,
  icon,
  format,
  keys: [keys],
  on: "text",
  $run: ({ selection }) => $formatText(selection, format),
});

const inTable = (title: string, icon: LucideIcon, $change: (cell: ElementNode) => void): Action => ({
  title,
  icon,
  on: "table",
  $run: ({ leaf }) => $change(leaf),
});

function $insertTable({ leaf }: Caret): void {
  const table = leaf.insertAfter($createTable(["", ""]));
  if (!table.getNextSibling()) table.insertAfter($createParagraphNode());
  table.selectStart();
  if (leaf.isEmpty()) leaf.remove();
}

export const ACTIONS: Action[] = [
  style("Bold", Bold, "bold", "Mod+B"),
  style("Italic", Italic, "italic", "Mod+I"),
  style("Strikethrough", Strikethrough, "strikethrough", "Mod+Shift+X"),
  style("Inline code", Code, "code", "Mod+E"),
  { title: "Heading", icon: Heading2, on: "line", $run: () => $toggleHeading(2) },
  { title: "Subheading", on: "line", $run: () => $toggleHeading(3) },
  { title: "Bulleted list", icon: List, on: "line", $run: () => $toggleList("bullets") },
  { title: "Numbered list", icon: ListOrdered, on: "line", $run: () => $toggleList("numbers") },
  { title: "Task list", icon: ListTodo, on: "line", $run: () => $toggleList("tasks") },
  { title: "Quote", icon: TextQuote, on: "line", $run: $toggleQuote },
  { title: "Tick or untick the task", on: "line", $run: ({ leaf }) => $toggleTask($around(leaf, "listItem")) },
  { title: "Code block", on: "line", $run: ({ leaf }) => $become(leaf, { type: "code" }) },
  { title: "Insert a table", on: "line", $run: $insertTable },
  inTable("Add a row below", BetweenHorizontalEnd, $addRow),
  inTable("Add a column to the right", BetweenVerticalEnd, $addColumn),
  inTable("Delete the row", Rows3, $removeRow),
  inTable("Delete the column", Columns3, $removeColumn),
];

export function $applies({ on }: Pick<Action, "on">, { leaf }: Caret): boolean {
  return !$isVerbatim(leaf) && (on === "text" || (on === "table") === ($kindOf(leaf) === "tableCell"));
}
