import type { Cell, Input, Pipeline } from "@lanebook/document";
import { stringify } from "yaml";
import { SHARED_PIPELINES } from "../project/root.ts";
import { sealed } from "./generated.ts";

/** The outline only helps the agent to find its way, so a long pipeline's stops here. */
const MOST_STEPS = 200;

const oneLine = (text: string): string => text.replaceAll(/\s+/g, " ").trim();

/** A code span, which markdown formatters leave as it is. */
const code = (text: string): string => `\`${oneLine(text).replaceAll("`", "'")}\``;

function inputLine(name: string, { description, type, choices, default: fallback }: Input): string {
  const facts = [
    fallback === undefined ? "required" : fallback === "" ? "optional" : `default ${code(fallback)}`,
    choices ? `one of ${choices.map(code).join(", ")}` : type === "string" ? [] : type,
  ].flat();
  return `- ${code(name)} (${facts.join("; ")})${description ? `: ${oneLine(description)}` : ""}`;
}

function outline(cells: Cell[], indent = ""): string[] {
  return cells.flatMap(({ id, kind, title, children }) => [
    `${indent}- ${code(id)} (${kind === "approval" ? "approval: stop here" : kind})${title ? `: ${oneLine(title)}` : ""}`,
    ...outline(children, `${indent}  `),
  ]);
}

/** The agent file through which Claude Code runs a shared pipeline. It depends on nothing but its arguments. */
export function pipelineAgent(name: string, { frontmatter, cells }: Pipeline): string {
  const about = frontmatter.description ? ` (${oneLine(frontmatter.description)})` : "";
  const description = `Runs the ${name} pipeline${about}. Use it only when the person asks for this pipeline.`;
  const inputs = [...frontmatter.inputs];
  const required = inputs.flatMap(([input, { default: fallback }]) => (fallback === undefined ? input : []));
  const command = [`lanebook run ${name}`, ...required.map((input) => `--input ${input}='VALUE'`)].join(" ");
  const steps = outline(cells);
  if (steps.length > MOST_STEPS) steps.splice(MOST_STEPS, Infinity, "- The rest are in the document.");

  return sealed(`---
${stringify({ name, description }, { lineWidth: 0 })}---

You run the pipeline \`${SHARED_PIPELINES}/${name}.md\`, from the top of the project, and report what happened.

Only the person answers an approval. Never answer one yourself, and never run \`lanebook approve\` or pass \`--approve\`. If \`LANEBOOK_RUN\` is set in the environment, you are inside a pipeline already: say so and stop.

## Inputs

${
  inputs.length === 0
    ? "It takes none."
    : `Take them from the request. If a required one is missing, stop and ask for it.\n\n${inputs.map((input) => inputLine(...input)).join("\n")}`
}

## If Lanebook is installed

\`command -v lanebook\` tells. Run this once, with each input as \`--input NAME='VALUE'\`, quoted for the shell. It may take long, so do not let it time out.

\`\`\`sh
${command}
\`\`\`

- Exit status 0: it succeeded. Report its result.
- 3: it waits for the person. Give them its question and the commands that it printed, and stop.
- Any other: report the cause and stop. Do not do the steps yourself instead. \`lanebook resume last\` carries on later, and repeats no finished work.

## If it is not

Read the document and follow it step by step. A step is a block that opens with colons and a kind, such as \`:::shell[Title]{#id options}\`. All else is prose for people, and plain code fences never run.

- \`approval\`: stop. Report the question, the result of each step so far and the step that comes next. Go on only once the person has approved, and then repeat nothing.
- \`shell\`: run its code as written, bash with \`-e -o pipefail\`. What it exports reaches later steps.
- \`ai\`: do what its prompt says, with no more than its \`tools\`. One with \`critiques\` reviews that step, which you then revise, for at most \`rounds\` reviews (3 by default).
- \`git\`: do its \`action\`. Its text is the message.
- \`pipeline\`: follow the document that \`src\` names by these rules, with its \`with.\` options as inputs.
- \`group\` and \`parallel\`: do the steps inside. \`each\`: do them for every item of \`over\`, up to \`limit\`. \`loop\`: repeat them until \`until\` holds, and fail after \`max\` rounds (5 by default).
- Go from top to bottom, but do first what a step \`needs\` or refers to. Skip a step that is \`manual\`, or whose \`if\` is false.
- \`$NAME\` is an input or one of the frontmatter's \`variables\`, and \`\${id.output}\` is what that step printed or answered. Give a script such a value through a variable, never as part of its text. Never print one of the \`secrets\`.
- When a step fails, after its \`retry\` attempts, do the \`on=failure\` steps right below it. Then stop, unless it has \`allow-failure\`. Otherwise \`on=failure\` steps do not run. Do \`on=always\` steps whatever has failed.
- If you cannot honour an option, such as \`worktree\` or \`runs-on\`, stop and say so. Never report a step as done that was not.

The steps:

${steps.join("\n")}
`);
}
