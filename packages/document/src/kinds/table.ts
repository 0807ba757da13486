import type { ContainerKind, Kind, Options } from "../model.ts";

export type OptionName = keyof Options | "needs";

export type OptionType =
  | "flag"
  | "integer"
  | "number"
  | "duration"
  | "text"
  | "choice"
  | "list"
  /** Written as `name.KEY=value`, once for each key. */
  | "map"
  | "expression"
  | "script"
  | "reference"
  | "cell"
  | "schema";

export interface OptionDefinition {
  name: OptionName;
  type: OptionType;
  help: string;
  choices?: readonly string[];
  /** As an author would type it. It is not filled into `Options`: absent there means this. */
  default?: string;
  min?: number;
  max?: number;
  required?: boolean;
  /** Whether `$NAME` and `${id.output}` are replaced in the value. */
  references: boolean;
  /** Whether the frontmatter's `defaults` may set it. */
  inherited: boolean;
}

export interface KindDefinition {
  kind: Kind;
  label: string;
  description: string;
  body: "code" | "prompt" | "message" | "question" | "cells" | "none";
  /** Its own options first, then `COMMON_OPTIONS`. */
  options: ReadonlyMap<string, OptionDefinition>;
}

function option(name: OptionName, type: OptionType, help: string, more?: Partial<OptionDefinition>): OptionDefinition {
  const references = type !== "expression" && type !== "reference" && type !== "cell";
  return { name, type, help, references, inherited: references && type !== "script", ...more };
}

/** The option decides what the cell is or where it stands in the graph, which must be known before a run. */
const structural = { references: false, inherited: false };
const literal = { references: false };
const own = { inherited: false };

export const COMMON_OPTIONS: readonly OptionDefinition[] = [
  option("needs", "list", "Cells to wait for instead of the one above, or `none`, or `all`", structural),
  option("on", "choice", "The outcome of those cells that makes this one run", {
    ...structural,
    choices: ["success", "failure", "always"],
    default: "success",
  }),
  option("if", "expression", "Skip the cell unless this is true"),
  option("allow-failure", "flag", "Let the run go on if this cell fails"),
  option("retry", "integer", "Further attempts after a failure", { min: 0, default: "0" }),
  option("retry-delay", "duration", "The pause before each further attempt", { min: 0, default: "0s" }),
  option("timeout", "duration", "The longest that one attempt may take", { min: 1 }),
  option("cwd", "text", "The folder to work in, relative to the project"),
  option("env", "map", "An environment variable, as `env.NAME=value`"),
  option("manual", "flag", "Skip the cell unless it is run by itself", structural),
  option("runs-on", "text", "The label of a remote worker"),
];

const caching = [
  option("cache", "flag", "Reuse the last result while nothing that it depends on has changed"),
  option("watch", "list", "Globs of the files that a cached result depends on, or `none`"),
];
const reviewing = [
  option("critiques", "cell", "The sibling that this cell reviews and may send back"),
  option("rounds", "integer", "The most reviews before the critic fails", { ...own, min: 1, default: "3" }),
];
const fanning = [
  option("concurrency", "integer", "The most that work at once inside it", { min: 1 }),
  option("fail-fast", "flag", "Cancel the rest at the first failure"),
];

function kind(
  name: Kind,
  label: string,
  body: KindDefinition["body"],
  description: string,
  options: OptionDefinition[],
): KindDefinition {
  const all = [...options, ...COMMON_OPTIONS];
  return { kind: name, label, description, body, options: new Map(all.map((each) => [each.name, each])) };
}

export const KINDS: Readonly<Record<Kind, KindDefinition>> = {
  shell: kind("shell", "Shell", "code", "Runs a script", [
    option("stdin", "reference", "A value to read on standard input, such as `build.output`"),
    option("interactive", "flag", "Give the script a terminal"),
    option("background", "flag", "Keep running while later cells work", structural),
    option("ready", "script", "A command that succeeds once a background cell is ready"),
    option("detach", "flag", "Let its processes outlive the run", own),
    ...caching,
  ]),
  ai: kind("ai", "AI", "prompt", "Gives a prompt to Claude Code", [
    option("model", "text", "A model's alias or full name"),
    option("agent", "text", "An agent from `.claude/agents`"),
    option("effort", "choice", "How hard the model thinks", { choices: ["low", "medium", "high", "xhigh", "max"] }),
    option("max-turns", "integer", "The most turns that it may take", { min: 1 }),
    option("max-tokens", "integer", "The most tokens in one reply", { min: 1 }),
    option("temperature", "number", "Randomness, on models that accept it", { min: 0, max: 1 }),
    option("budget", "number", "The most US dollars that this cell may spend", { min: 0 }),
    option("tools", "list", "The only tools that exist for it, or `none`", literal),
    option("allow", "list", "Tool uses that need no asking, such as `Bash(npm test)`", literal),
    option("permissions", "choice", "Claude Code's permission mode", {
      ...literal,
      choices: ["default", "acceptEdits", "dontAsk", "plan", "auto", "bypassPermissions"],
      default: "default",
    }),
    option("secrets", "list", "Declared secrets to put in its environment", literal),
    option("outputs", "list", "Fields that the answer must have, as JSON", own),
    option("schema", "schema", "A JSON Schema for the answer, or the path of one", own),
    option("continue", "cell", "The AI cell whose conversation this one forks"),
    ...reviewing,
    ...caching,
  ]),
  git: kind("git", "Git", "message", "Branches, commits, pushes, pulls, merges or tags", [
    option("action", "choice", "What to do", {
      ...structural,
      choices: ["branch", "commit", "push", "pull", "merge", "tag"],
    }),
    option("name", "text", "The branch or tag", own),
    option("from", "text", "The branch or commit to start from", own),
    option("paths", "list", "What a commit stages, instead of everything"),
    option("remote", "text", "The remote to push to or pull from"),
  ]),
  approval: kind("approval", "Approval", "question", "Waits for a person's answer", [
    option("choices", "list", "Answers to offer, each of which is a yes"),
    option("diff", "flag", "Show the working tree's changes"),
    ...reviewing,
  ]),
  pipeline: kind("pipeline", "Pipeline", "none", "Runs another pipeline", [
    option("src", "text", "Its path or name", { required: true }),
    option("with", "map", "One of its inputs, as `with.INPUT=value`"),
  ]),
  parallel: kind("parallel", "Parallel", "cells", "Runs its cells all at once", fanning),
  group: kind("group", "Group", "cells", "Runs its cells in order, as one", []),
  each: kind("each", "For each", "cells", "Runs its cells once for each item of a list", [
    option("over", "expression", "The list", { required: true }),
    option("as", "text", "The name of the item", { ...structural, default: "item" }),
    ...fanning,
    option("limit", "integer", "Take only this many items, as a sample", { min: 1 }),
    option("worktree", "flag", "Give each item a git worktree and branch of its own"),
    option("setup", "script", "A command that prepares each worktree"),
    option("merge", "flag", "Commit and merge each item that succeeds"),
  ]),
  loop: kind("loop", "Loop", "cells", "Repeats its cells", [
    option("until", "expression", "Stop as soon as this is true"),
    option("max", "integer", "The most rounds", { min: 1, default: "5" }),
    option("delay", "duration", "The pause between rounds", { min: 0 }),
  ]),
};

export const KIND_NAMES = Object.keys(KINDS) as Kind[];

export const isKind = (name: string): name is Kind => Object.hasOwn(KINDS, name);

export const isContainer = (name: Kind): name is ContainerKind => KINDS[name].body === "cells";

/** The definition behind a name as typed, so `env.PORT` finds `env`. */
export function optionOf(name: Kind, typed: string): OptionDefinition | undefined {
  const { options } = KINDS[name];
  const dot = typed.indexOf(".");
  if (dot < 0) return options.get(typed);
  const family = options.get(typed.slice(0, dot));
  return family?.type === "map" ? family : undefined;
}
