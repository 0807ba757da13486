import type { TextSelection } from "./caret.ts";

// What happens to static prose before its editor is there, for the editor to carry on from.

/** What a click selected, by the caret request that it made. */
export const aimedAt = new WeakMap<object, TextSelection>();
