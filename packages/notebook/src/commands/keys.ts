import { flushSync } from "react-dom";
import { currentDocument } from "../document/context.ts";
import { commitTyping } from "../document/pacing.ts";
import { type Command, isEnabled, useRegistry } from "./registry.ts";

const SEQUENCE_MS = 800;
const FIELDS = "input, textarea, select, [contenteditable=true]";
/** These handle their own keys, but for commands that work anywhere. */
const OWN_KEYS = `${FIELDS}, [role=tree], [role=separator], [data-own-keys]`;
/** These handle every key. */
const OVERLAYS = "[role=dialog], [role=alertdialog], [role=menu], .xterm";

export function takesOwnKeys(element: Element): boolean {
  return element.closest(`${OWN_KEYS}, ${OVERLAYS}`) !== null;
}

function spell(event: KeyboardEvent): string {
  const { key } = event;
  const letter = /^[a-z]$/i.test(key);
  // "?" already says that Shift is down.
  const shift = event.shiftKey && (letter || key.length > 1);
  return [
    (event.ctrlKey || event.metaKey) && "Mod",
    event.altKey && "Alt",
    shift && "Shift",
    letter ? key.toUpperCase() : key,
  ]
    .filter(Boolean)
    .join("+");
}

function applies(command: Command, keys: string, target: Element): boolean {
  if (!command.keys?.includes(keys)) return false;
  const scope = command.scope ?? (keys.startsWith("Mod+") ? "anywhere" : "command-mode");
  if (scope === "command-mode" && takesOwnKeys(target)) return false;
  // After a click on a button elsewhere, a block that was being typed in still looks it, and letters may follow.
  const editing = currentDocument()?.getState().focus?.editing;
  if (scope === "command-mode" && editing && keys !== "Enter" && keys !== "Escape") return false;
  if (keys === "Enter" && target.closest("button, a, summary")) return false;
  // A form field holds text that is not in the document yet, so it keeps the browser's own undo.
  if (/^Mod\+(Shift\+)?[ZY]$/.test(keys) && target.matches(":is(input, textarea):not([data-live])")) return false;
  return isEnabled(command);
}

/** Runs commands by their keys, ahead of any editor's own handling. Returns the function that stops it. */
export function listenForKeys(): () => void {
  let previous = { keys: "", at: 0 };
  const onKeyDown = (event: KeyboardEvent): void => {
    const { target } = event;
    if (event.isComposing || !event.key || !(target instanceof Element) || target.closest(OVERLAYS)) return;
    const keys = spell(event);
    const { commands } = useRegistry.getState();
    const find = (spelling: string): Command | undefined => commands.find((each) => applies(each, spelling, target));
    const follows = !event.repeat && event.timeStamp - previous.at < SEQUENCE_MS;
    const command = (follows && find(`${previous.keys} ${keys}`)) || find(keys);
    previous = { keys: command || takesOwnKeys(target) ? "" : keys, at: event.timeStamp };
    if (!command) return;
    event.preventDefault();
    event.stopPropagation();
    // Drawn before the command runs, or an undo could leave an editor with text that the document never showed it.
    flushSync(commitTyping);
    command.run();
  };
  addEventListener("keydown", onKeyDown, true);
  return () => removeEventListener("keydown", onKeyDown, true);
}
