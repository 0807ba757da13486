import { checkInput, type Input, parsePipeline } from "@lanebook/document";
import { type Problem, readDocument } from "@lanebook/kernel";
import { isRefusal } from "../command.ts";
import { inert, inertLine } from "../output/inert.ts";
import { type MenuEntry, menuLines, numbered, pick } from "./menu.ts";
import type { Prompter } from "./prompter.ts";

const YES_OR_NO: MenuEntry<string>[] = [
  { words: ["y", "yes", "true"], label: "Yes", value: "true" },
  { words: ["n", "no", "false"], label: "No", value: "false" },
];

/** `given`, and each required input that neither it nor `held` has. Nothing, if the person leaves. */
export async function askForInputs(
  prompter: Prompter,
  path: string,
  given: Record<string, string>,
  held: Record<string, string> = {},
): Promise<Record<string, string> | undefined> {
  const read = readDocument(path);
  if (isRefusal(read)) return undefined;
  const inputs = { ...given };
  for (const [name, input] of parsePipeline(read.source).frontmatter.inputs) {
    if (input.default !== undefined || Object.hasOwn({ ...held, ...given }, name)) continue;
    const value = await askForInput(prompter, name, input);
    if (value === undefined) return undefined;
    inputs[name] = value;
  }
  return inputs;
}

function askForInput(prompter: Prompter, name: string, input: Input): Promise<string | undefined> {
  const { style } = prompter;
  const prompt = `${style.magenta(inertLine(name))} › `;
  prompter.say(`${style.magenta("?")} ${style.bold(inertLine(input.description ?? name))}`);
  const menu = input.choices ? numbered(input.choices, String) : input.type === "boolean" ? YES_OR_NO : undefined;
  if (menu) {
    prompter.say(menuLines(menu, style));
    return prompter.until(prompt, (typed) => pick(menu, typed), "Type one of those, then Enter.");
  }
  const read = (typed: string): string | undefined => {
    const checked = checkInput(name, input, typed);
    return typed !== "" && "value" in checked ? checked.value : undefined;
  };
  return prompter.until(prompt, read, input.type === "number" ? "It needs a number." : "It needs a value.");
}

export async function askToTakeChanges(prompter: Prompter, problem: Problem): Promise<boolean> {
  await prompter.forgetTypedKeys();
  prompter.say(`${prompter.style.magenta("?")} ${inert(problem.message)}`);
  const prompt = "Let the run commit those changes too? [y/n] › ";
  return (await prompter.until(prompt, (typed) => pick(YES_OR_NO, typed), "Type y or n, then Enter.")) === "true";
}
