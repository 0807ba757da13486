import type { Prompter } from "../asking/prompter.ts";
import { PlainView } from "../watching/plain-view.ts";
import type { RunView } from "../watching/view.ts";

/** Where a run is shown, and who can be asked. The terminal's code loads only when there is one. */
export interface Audience {
  stream: NodeJS.WriteStream;
  prompter?: Prompter;
  openView(spoolFolder: string): RunView;
}

/** Under `--json` stdout is taken, so the run shows on stderr. Behind `| tee`, questions are still asked there. */
export async function findAudience(json?: boolean): Promise<Audience> {
  const stream = json ? process.stderr : process.stdout;
  const plain = (spoolFolder: string): RunView => new PlainView(stream, spoolFolder);
  const terminal = stream.isTTY ? stream : process.stderr;
  if (!terminal.isTTY) return { stream, openView: plain };

  const { Screen, LiveView, Prompter } = await import("./terminal.ts");
  const screen = new Screen(terminal);
  return {
    stream,
    prompter: process.stdin.isTTY ? new Prompter(screen) : undefined,
    openView: terminal === stream && process.env.TERM !== "dumb" ? () => new LiveView(screen) : plain,
  };
}
