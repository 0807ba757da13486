export { FileNotices } from "./FileNotices.tsx";
export { PipelineList } from "./PipelineList.tsx";
export { createFile, nameOf, showFileDialog, usePipelines } from "./pipelines.ts";
export { SaveState } from "./SaveState.tsx";
export { flush, openFile, useOpenings } from "./sessions.ts";
