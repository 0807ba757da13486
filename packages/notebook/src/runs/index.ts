export { startRun } from "./actions.ts";
export { LastRunIcon, RunPrompts } from "./AppParts.tsx";
export { CellOutput, CellRunInfo, RunCellButton, useCellStatus } from "./CellParts.tsx";
export { usePipelineRuns } from "./pipeline-runs.ts";
export { RunControls } from "./RunControls.tsx";
export { RunValues } from "./RunValues.tsx";
export { type TrackedRun, useRunChanges } from "./tracked.ts";
export { referenceValue } from "./values.ts";
