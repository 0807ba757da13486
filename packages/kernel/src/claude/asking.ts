import { allowOption, finalFailure, oneLine, toolSubject } from "@lanebook/engine";
import type { Answer, Outcome, Question, ToolRequest } from "@lanebook/engine";

interface ClaudeQuestion {
  question: string;
  options: { label: string; description?: string }[];
  multiSelect?: boolean;
}

/** Reasons to ask that no `allow` settles. */
const BEYOND_ALLOW = new Map<string | undefined, string>([
  ["mode", "its permissions= mode asks about this whatever allow= says"],
  ["safetyCheck", "Claude Code always asks about this, so run the cell in a terminal or the notebook"],
]);

const questionsIn = ({ tool_name, input }: ToolRequest): ClaudeQuestion[] | undefined =>
  tool_name === "AskUserQuestion" ? (input.questions as ClaudeQuestion[]) : undefined;

/** Nothing in it is shortened, since the person agrees to what they are shown. */
export function questionFor(request: ToolRequest): Question {
  const questions = questionsIn(request)?.map(({ question, options, multiSelect }) => ({
    question,
    options: options.map(({ label, description }) => ({ label, description })),
    multiple: multiSelect,
  }));
  if (questions) return { kind: "questions", questions };
  const { tool_name: tool, input, agent_id: agent } = request;
  return { kind: "permission", tool, input, summary: toolSubject(input), agent };
}

export function responseTo(request: ToolRequest, { decision, replies, choice, note }: Answer): object {
  if (decision !== "approve") {
    return { behavior: "deny", message: `The person declined this.${note ? ` They said: ${note}` : ""}` };
  }
  const answers = questionsIn(request)?.map(({ question }) => [question, replies?.[question] ?? choice ?? note ?? ""]);
  return {
    behavior: "allow",
    updatedInput: { ...request.input, ...(answers && { answers: Object.fromEntries(answers) }) },
  };
}

export function nobodyToAsk(
  request: ToolRequest,
  allowed: string[] | undefined,
  mask: (text: string) => string,
): Outcome {
  const [asked] = questionsIn(request) ?? [];
  if (asked) {
    const cure = "answer it in the prompt, or run the cell in a terminal or the notebook";
    return finalFailure(
      "needs-answer",
      `Claude asked "${oneLine(mask(asked.question))}", with nobody to answer; ${cure}`,
    );
  }
  const call = oneLine(mask(`${request.tool_name} ${toolSubject(request.input)}`));
  const cure = BEYOND_ALLOW.get(request.decision_reason_type) ?? `${allowOption(request, allowed)} would permit it`;
  return finalFailure("needs-permission", `needs permission for ${call}, with nobody to ask; ${cure}`);
}
