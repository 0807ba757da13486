// All that only a run on a terminal needs, as one chunk.
export { Attendant } from "../asking/attendant.ts";
export { askForInputs, askToTakeChanges } from "../asking/before-run.ts";
export { Prompter } from "../asking/prompter.ts";
export { LiveView } from "../watching/live-view.ts";
export { Screen } from "../watching/screen.ts";
