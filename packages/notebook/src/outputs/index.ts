export { Diff } from "./Diff.tsx";
export { InstanceList, InstanceOutput } from "./InstanceOutput.tsx";
export { LogView } from "./log/LogView.tsx";
