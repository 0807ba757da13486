import { type ReactNode, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { create } from "zustand";
import { replay, type Stroke } from "./replay.ts";

/** With Ctrl or ⌘ these are ours. The rest, such as reload and paste, stay the browser's. */
const SHORTCUTS = /^(?:[abeikszy]|Enter|Home|End|Backspace|Delete|Arrow\w+)$/i;
const PLAIN_KEYS = /^(?:.|Enter|Escape|Tab|Home|End|Backspace|Delete|Arrow\w+)$/u;
const FIELDS = "input, textarea, [contenteditable=true]";
/** A dialog takes the focus a frame or two after it appears. */
const FOCUS_FRAMES = 10;

const held: Stroke[] = [];
export const useHasEarlyKeys = create(() => false);
let standIns = 0;
let replaying = false;
/** The browser trusts the events that a replayed stroke causes, as it does the person's. */
let inStroke = false;

/**
 * Has the keyboard while an editor or a dialog loads. What is typed meanwhile is played to whatever takes its place,
 * so that nothing is lost, taken for a command, or run before the text that came first. It takes the focus again
 * for each new `occasion`.
 */
export function EarlyKeys({ occasion }: { occasion?: object }): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => field.current?.focus({ preventScroll: true }), [occasion]);
  useLayoutEffect(() => {
    standIns++;
    return () => {
      standIns--;
      if (!replaying && held.length > 0) void replayHeld();
    };
  }, []);
  // Once it holds something it covers the page, as a click elsewhere would send those keys to the wrong place.
  const holding = useHasEarlyKeys() || undefined;
  return createPortal(
    <textarea className="early-keys" data-holding={holding} aria-label="Loading" ref={field} />,
    document.body,
  );
}

async function replayHeld(): Promise<void> {
  replaying = true;
  const hasField = (): boolean => document.activeElement?.matches(FIELDS) ?? false;
  for (let frame = 0; frame < FOCUS_FRAMES && (frame === 0 || !hasField()); frame++) {
    await new Promise(requestAnimationFrame);
  }
  // It failed to load, and letters must not become commands.
  if (!hasField()) held.length = 0;
  // A stroke may open something else that has to load. The rest wait for that.
  const next = (): Stroke | undefined => (standIns === 0 ? held.shift() : undefined);
  for (let stroke = next(); stroke !== undefined; stroke = next()) {
    inStroke = true;
    replay(stroke);
    inStroke = false;
    await new Promise((resolve) => setTimeout(resolve));
  }
  replaying = false;
  useHasEarlyKeys.setState(held.length > 0, true);
}

function hold<Type extends keyof WindowEventMap>(
  type: Type,
  strokeOf: (event: WindowEventMap[Type]) => Stroke | false | null,
): void {
  const listener = (event: WindowEventMap[Type]): void => {
    if (inStroke || !(replaying || (event.target as Element).matches?.(".early-keys"))) return;
    const stroke = strokeOf(event);
    if (!stroke) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    held.push(stroke);
    useHasEarlyKeys.setState(true, true);
  };
  // Added as the module loads, and so ahead of the commands' own listener.
  addEventListener(type, listener, true);
}

hold("keydown", ({ key, code, keyCode, ctrlKey, metaKey, shiftKey, altKey, isComposing }) => {
  const isOurs = !isComposing && (ctrlKey || metaKey ? SHORTCUTS : PLAIN_KEYS).test(key);
  return isOurs && { key, code, keyCode, ctrlKey, metaKey, shiftKey, altKey };
});
hold("beforeinput", ({ data, isComposing }) => !isComposing && data);
hold("compositionend", ({ data }) => !replaying && data);
