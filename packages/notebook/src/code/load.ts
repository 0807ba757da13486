import { loadable } from "../ui/loadable.tsx";

/** CodeMirror and its languages. Cells show plain text until these arrive. */
export const codeEditing = loadable(() => import("./editing.ts"));
