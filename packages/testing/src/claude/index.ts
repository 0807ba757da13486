export { CLAUDE_VERSION, installClaude } from "./install.ts";
export { type AiProject, aiProject } from "./project.ts";
export { bash, subagent, tool, writeFile, type ModelRequest, type Reply, type Script } from "./script.ts";
export { startStandIn, type StandIn } from "./stand-in.ts";
