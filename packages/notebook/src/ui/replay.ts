/** A key press, or text that came without one, as from an input method. */
export type Stroke = string | (KeyboardEventInit & { key: string });

const MOVES: Record<string, [direction: string, plain: string, withControl: string]> = {
  Home: ["backward", "lineboundary", "documentboundary"],
  End: ["forward", "lineboundary", "documentboundary"],
  ArrowLeft: ["left", "character", "word"],
  ArrowRight: ["right", "character", "word"],
  ArrowUp: ["backward", "line", "paragraph"],
  ArrowDown: ["forward", "line", "paragraph"],
};

const EDITS: Record<string, [inputType: string, command: string]> = {
  Enter: ["insertParagraph", "insertParagraph"],
  Backspace: ["deleteContentBackward", "delete"],
  Delete: ["deleteContentForward", "forwardDelete"],
};

const send = (event: Event): boolean => (document.activeElement ?? document.body).dispatchEvent(event);

function edit(inputType: string, command: string, data?: string): void {
  const announcement = new InputEvent("beforeinput", { inputType, data, bubbles: true, cancelable: true });
  if (send(announcement)) document.execCommand(command, false, data);
}

/** Plays a stroke to the element with the focus. A browser takes no default action for a made-up key, so this does. */
export function replay(stroke: Stroke): void {
  if (typeof stroke === "string") return edit("insertText", "insertText", stroke);
  if (!send(new KeyboardEvent("keydown", { ...stroke, bubbles: true, cancelable: true }))) return;
  const { key, ctrlKey, metaKey, shiftKey } = stroke;
  const [move, change] = [MOVES[key], EDITS[key]];
  if (move) {
    getSelection()?.modify(shiftKey ? "extend" : "move", move[0], move[ctrlKey || metaKey ? 2 : 1]);
    // The browser's own word of it may come after the next stroke.
    document.dispatchEvent(new Event("selectionchange"));
  } else if (change) edit(...change);
  else if ((ctrlKey || metaKey) && key === "a") document.execCommand("selectAll");
  else if (!ctrlKey && !metaKey && /^.$/u.test(key)) replay(key);
}
