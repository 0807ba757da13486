import { api, unwrap } from "../api/index.ts";
import { useAnswer } from "../api/useAnswer.ts";

const readAgents = () => unwrap(api.agents.$get());

export const useAgents = () => useAnswer(readAgents, "agents-changed");

export const NEW_AGENT_URL = "/agents/new";
export const agentUrl = (path: string): string => `/agents/edit?${new URLSearchParams({ path })}`;
