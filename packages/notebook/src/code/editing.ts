export { CellEditor } from "./CellEditor.tsx";
export { tokensOf } from "./languages.ts";
