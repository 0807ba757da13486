import { type ReactNode, useEffect } from "react";

let typed = "";

/** Has the keyboard while an editor or a picker loads, so that what is typed is neither lost nor taken for commands. */
export function EarlyText(): ReactNode {
  // What takes this one's place has read the text by the time that this runs.
  useEffect(() => () => void (typed = ""), []);
  return (
    <input className="early-text" aria-label="Loading" autoFocus onChange={(event) => (typed = event.target.value)} />
  );
}

export function earlyText(): string {
  return typed;
}
