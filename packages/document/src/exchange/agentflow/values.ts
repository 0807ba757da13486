import { toLf } from "../../edits/lines.ts";
import { readBash } from "../../values/bash.ts";
import { upstreamOf } from "./branches.ts";
import { type FlowGraph, lineOf, setOptions, type Step } from "./graph.ts";
import type { Flow } from "./shape.ts";

const PLACEHOLDER = /\$secret\.(\w+)|(?<![${])\{(?:(input|output)\.([\w-]+)|(\w+))\}(?!\})/g;
const MENTION = /\$(?:\{([\p{L}\d_-]+)(\.[^{}\s]+)?\}|(\w+))/gu;

/** `branchName` as a script sees it there. */
function shouted(key: string): string {
  return key.replaceAll(/(?<=[a-z\d])(?=[A-Z])|\W/g, "_").toUpperCase();
}

export function shellName(name: string): string {
  return name.replaceAll(/\W/g, "_").replace(/^(?=\d|(item|index|iteration)$)/, "_");
}

/** `$LOOP_ITEM` and `$LOOP_INDEX` as references, if a loop is around the step. */
function withLoopNames(step: Step, text: string): string {
  if (!lineOf(step.parent).some(({ draft }) => draft.kind === "each")) return text;
  return text.replaceAll(
    /\$(?:\{LOOP_(ITEM|INDEX)\}|LOOP_(ITEM|INDEX)\b)/g,
    (_, braced?: string, plain = "") => `\${${(braced ?? plain).toLowerCase()}}`,
  );
}

/** Rewrites a flow's ways of passing values as references, and gathers the inputs and secrets that it uses. */
export class Values {
  readonly inputs = new Set<string>();
  readonly secrets = new Set<string>();
  readonly #graph: FlowGraph;
  readonly #variables: Map<string, string>;
  readonly #declared: Set<string>;

  constructor(flow: Flow, graph: FlowGraph) {
    this.#graph = graph;
    this.#variables = new Map(Object.entries(flow.variables ?? {}).map(([name, value]) => [name, String(value ?? "")]));
    const produced = new Set(flow.nodes.flatMap(({ outputs }) => outputs ?? []));
    this.#declared = new Set(flow.nodes.flatMap(({ inputs }) => inputs ?? []).filter((key) => !produced.has(key)));
  }

  /** The reference, without `${}`, to what an earlier node gives under its id or one of its output keys. */
  output(step: Step, key: string, field = "output"): string | undefined {
    const upstream = upstreamOf(this.#graph, step);
    const byId = upstream.find(({ node }) => node?.id === key);
    const producer = byId ?? upstream.find(({ node }) => node?.outputs?.includes(key));
    if (!producer) return undefined;
    const source =
      lineOf(producer).findLast((outer) => outer.draft.kind === "each" && !lineOf(step).includes(outer)) ?? producer;
    const isField = !byId && source === producer && producer.draft.kind === "ai";
    if (isField) setOptions(producer, { outputs: (producer.node?.outputs ?? []).map(shellName) });
    const handled = step.needs.some(({ from, on }) => from === source.id && on === "failure");
    const path = isField ? `output.${shellName(key)}` : handled ? "log" : field;
    const mayLack =
      lineOf(source).some(({ conditional }) => conditional) || (isField && source.draft.options?.["allow-failure"]);
    return `${source.id}.${path}${mayLack && field === "output" ? ":-" : ""}`;
  }

  #named(key: string): string {
    if (!this.#variables.has(key)) this.inputs.add(shellName(key));
    return `\${${shellName(key)}}`;
  }

  rewrite(step: Step, text: string): string {
    return text.replaceAll(PLACEHOLDER, (whole, secret?: string, space?: string, name = "", bare?: string) => {
      if (secret !== undefined) {
        this.secrets.add(secret);
        if (step.draft.kind !== "ai") return `\${${secret}}`;
        setOptions(step, {
          secrets: [...new Set([...((step.draft.options?.secrets as string[] | undefined) ?? []), secret])],
        });
        this.#graph.notices.push(`${step.id} has the secret ${secret} in its environment, and not in its prompt.`);
        return `the environment variable ${secret}`;
      }
      const key = bare ?? name;
      if (space === "input" || (bare !== undefined && (this.#declared.has(key) || this.#variables.has(key))))
        return this.#named(key);
      const reference = bare === undefined || step.node?.inputs?.includes(key) ? this.output(step, key) : undefined;
      if (!reference && bare === undefined)
        this.#graph.notices.push(`${step.id} has ${whole}, which no node before it gives. It stays as text.`);
      return reference ? `\${${reference}}` : whole;
    });
  }

  /** The value of an option, in which a `$` that is not ours has to be escaped. */
  option(step: Step, text: string): string {
    const own = text.replaceAll(/\$\{?([A-Za-z_]\w*)/g, (whole, name: string) =>
      this.#variables.has(name) || /^(secret|LOOP_ITEM|LOOP_INDEX)$/.test(name) ? whole : `\\${whole}`,
    );
    return this.rewrite(step, withLoopNames(step, own));
  }

  /** A prompt or a question, followed by the inputs that its node lists and its text does not use. */
  prose(step: Step, text: string): string {
    const written = this.rewrite(step, withLoopNames(step, text.replaceAll(/\$(?=\{[\w-]+\.)/g, "\\$")));
    const listed = (step.node?.inputs ?? []).flatMap((key) => {
      const reference = this.#declared.has(key) ? undefined : this.output(step, key);
      const value = this.#declared.has(key) ? this.#named(key) : reference && `\${${reference}}`;
      if (!value) this.#graph.notices.push(`${step.id} lists the input ${key}, which no node before it gives.`);
      return value && !written.includes(value) ? `- ${key}: ${value}` : [];
    });
    return listed.length > 0 ? `${written}\n\nInputs:\n\n${listed.join("\n")}` : written;
  }

  /** A script, with `env.` options for the output keys that it reads as variables. */
  script(step: Step, code: string): string {
    const mentioned = new Set(code.match(/(?<=\$\{?)\w+/g));
    const keys = new Set([
      ...upstreamOf(this.#graph, step).flatMap(({ node }) => node?.outputs ?? []),
      ...this.#declared,
    ]);
    for (const key of keys) {
      if (!mentioned.has(shouted(key)) || this.#variables.has(shouted(key))) continue;
      const value = this.#declared.has(key) ? this.#named(key) : `\${${this.output(step, key)}}`;
      if (value !== `\${${shouted(key)}}`) setOptions(step, { [`env.${shouted(key)}`]: value });
    }
    return this.#asIfPasted(step, this.rewrite(step, toLf(code)));
  }

  /** There values were pasted into a script, so they worked in single quotes, and a variable could be a whole command. */
  #asIfPasted(step: Step, code: string): string {
    const dollars = new Map(readBash(code).dollars.map((dollar) => [dollar.at, dollar]));
    return code.replaceAll(MENTION, (whole, braced?: string, field?: string, plain = "", at = 0) => {
      const name = braced ?? plain;
      const dollar = dollars.get(at);
      const isVariable = !field && this.#variables.has(name);
      const isOurs = field
        ? this.#graph.steps.has(name)
        : isVariable || this.inputs.has(name) || this.secrets.has(name);
      if (isOurs && dollar?.inert === "single quotes") return `'"${whole}"'`;
      const isCommand =
        isVariable &&
        dollar?.command === "" &&
        !dollar.quoted &&
        !dollar.inert &&
        /(?:^|(?<!\\)\n|&&|\|\||;)[ \t]*$/.test(code.slice(0, at)) &&
        /^[ \t]*(?:$|\n|&&|\|\||;)/.test(code.slice(at + whole.length));
      if (!isCommand) return whole;
      this.#graph.notices.push(`${step.id} runs the variable ${name} as a command, with eval.`);
      return `eval "$${shellName(name)}"`;
    });
  }
}
