// React Flow comes with these, so import them only from code that loads on demand.
export { FlowView } from "./flow/FlowView.tsx";
export { RunSwimlanes } from "./Swimlanes.tsx";
