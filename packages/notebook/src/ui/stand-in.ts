import type { FocusEvent, HTMLAttributes } from "react";

// Only the block with the focus has an editor. The others show static markup, which stands in for one: Tab, a screen
// reader and a script all find a text box there, and the editor takes its place as soon as it is given the focus.

export const STAND_IN: HTMLAttributes<HTMLElement> & { "data-stand-in": true } = {
  "data-stand-in": true,
  contentEditable: true,
  suppressContentEditableWarning: true,
  spellCheck: false,
  role: "textbox",
  "aria-multiline": true,
};

const standInAround = (target: EventTarget | null): HTMLElement | null =>
  target instanceof Element ? target.closest("[data-stand-in]") : null;

let pressing = false;
/** Those that the mouse has made plain text. */
const plain = new Set<HTMLElement>();
let lastKey: string | undefined;
/** The editor was reached with Tab and nothing has been done in it, so the next Tab carries on and does not indent. */
let passingThrough = false;

/** Calls `edit` for a focus that no click will follow, once whoever gave it has also set the selection. */
export function onStandInFocus(edit: (element: HTMLElement) => void): (event: FocusEvent<HTMLElement>) => void {
  return ({ target, currentTarget }) => {
    if (pressing || (target !== currentTarget && !target.matches("[data-stand-in]"))) return;
    passingThrough = lastKey === "Tab";
    queueMicrotask(() => document.activeElement === target && edit(target));
  };
}

/** To the mouse they are plain text, so that links can be followed and a selection can reach into other blocks. */
function makePlain({ target }: MouseEvent): void {
  const element = pressing && standInAround(target);
  if (!element) return;
  element.removeAttribute("contenteditable");
  plain.add(element);
}

function restore(): void {
  if (pressing || plain.size === 0 || getSelection()?.isCollapsed === false) return;
  for (const element of plain) element.contentEditable = "true";
  plain.clear();
}

function release(): void {
  pressing = false;
  restore();
}

function press(event: MouseEvent): void {
  pressing = true;
  passingThrough = false;
  lastKey = undefined;
  makePlain(event);
}

function noteKey(event: KeyboardEvent): void {
  // A context menu takes the `mouseup` for itself.
  release();
  lastKey = event.key;
  if (event.key === "Tab" && passingThrough) event.stopPropagation();
  if (event.key !== "Shift") passingThrough = false;
}

addEventListener("mousedown", press, true);
addEventListener("mouseover", makePlain, true);
document.addEventListener("selectionchange", restore);
addEventListener("mouseup", release, true);
addEventListener("dragend", release, true);
addEventListener("keydown", noteKey, true);
addEventListener("beforeinput", (event) => standInAround(event.target) && event.preventDefault(), true);
