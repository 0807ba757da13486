export { InstanceOutput } from "./InstanceOutput.tsx";
