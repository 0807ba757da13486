import { dirname, relative } from "node:path";
import {
  type Cell,
  checkExpectations,
  type Diagnostic,
  LIMITS,
  nearest,
  positionAt,
  resolveValues,
  type Span,
} from "@lanebook/document";
import type { PipelineFile } from "@lanebook/engine";
import { findProgram } from "../project/programs.ts";
import { findProject } from "../project/root.ts";
import type { Problem } from "../runs/requests.ts";
import { PipelineFiles } from "../runs/world.ts";
import { misplacedCells, placeCells } from "./remote.ts";

/** A pipeline that a run will read, and the `pipeline` cells that lead to it. */
export interface Reached {
  file: PipelineFile;
  within: Cell[];
}

export function problemIn({ path, pipeline }: PipelineFile, { span, ...rest }: Diagnostic): Problem {
  return { ...rest, at: { path, source: pipeline.source, span } };
}

export function errorAt(file: PipelineFile, span: Span, code: string, message: string, fix: string): Problem {
  return problemIn(file, { severity: "error", code, message, fix, span });
}

export function hasErrors(problems: Problem[]): boolean {
  return problems.some(({ severity }) => severity === "error");
}

export function spanOfOption({ syntax }: Cell, name: string): Span {
  return syntax.attributes.find((attribute) => attribute.name === name)?.span ?? syntax.opening;
}

/** An option as far as it is known before a run: its references are all to `values`, or it has none. */
export function knownOption(cell: Cell, name: "src" | "agent", values: Record<string, string>): string | undefined {
  const parts = cell.lateOptions[name]?.map((part) =>
    typeof part === "string" ? part : part.to === "name" && part.path.length === 0 ? values[part.name] : undefined,
  );
  return parts ? (parts.includes(undefined) ? undefined : parts.join("")) : cell.options[name];
}

/** Checks a pipeline and every sub-pipeline that can be found before it runs, with the files that they name. */
export async function checkFiles(
  files: PipelineFiles,
  top: PipelineFile,
  topValues: Record<string, string>,
): Promise<{ problems: Problem[]; reached: Reached[] }> {
  const { problems, reached, agents, mayUseAgents } = walkFiles(files, top, topValues);
  if (mayUseAgents) files.findAgent = (await import("../agents/find.ts")).findAgent;
  return { problems: [...problems, ...missingAgents(files, agents)], reached };
}

/** What keeps a sub-pipeline that was chosen as the run went from starting: all that would have refused the run. */
export function checkLateFile(files: PipelineFiles, file: PipelineFile): Problem[] {
  const { problems, reached, agents } = walkFiles(files, file, Object.fromEntries(file.pipeline.frontmatter.variables));
  return [...problems, ...missingAgents(files, agents), ...missingPrograms(reached, files.project)];
}

interface AgentUse {
  file: PipelineFile;
  cell: Cell;
  name: string;
}

function walkFiles(
  files: PipelineFiles,
  top: PipelineFile,
  topValues: Record<string, string>,
): { problems: Problem[]; reached: Reached[]; agents: AgentUse[]; mayUseAgents: boolean } {
  const problems: Problem[] = [];
  const reached: Reached[] = [];
  const agents: AgentUse[] = [];
  const seen = new Set<string>();
  let mayUseAgents = false;

  const visit = (file: PipelineFile, within: Cell[], callers: string[], values: Record<string, string>): void => {
    const first = !seen.has(file.path);
    seen.add(file.path);
    // Each way to a pipeline gives its cells other addresses. The cap keeps a lattice of calls from taking for ever.
    if (!first && reached.length > LIMITS.cells) return;
    reached.push({ file, within });
    const report = (problem: Problem): unknown => first && problems.push(problem);
    const diagnostics = first ? [...file.pipeline.diagnostics, ...checkExpectations(file.pipeline)] : [];
    for (const diagnostic of diagnostics) report(problemIn(file, diagnostic));
    for (const cell of file.pipeline.byId.values()) {
      const name = cell.kind === "ai" && first ? knownOption(cell, "agent", values) : undefined;
      if (name !== undefined) agents.push({ file, cell, name });
      if (cell.options.agent ?? cell.lateOptions.agent ?? cell.lateOptions.src) mayUseAgents = true;
      const src = cell.kind === "pipeline" ? knownOption(cell, "src", values) : undefined;
      if (src === undefined) continue;
      const span = spanOfOption(cell, "src");
      const called = files.called(file.path, src);
      if ("problems" in called) {
        for (const { code, message, fix } of called.problems) report(errorAt(file, span, code, message, fix));
      } else if (callers.includes(called.path)) {
        const path = [...callers, called.path].map((caller) => relative(files.project, caller)).join(" → ");
        report(
          errorAt(file, span, "recursion", `a pipeline cannot call itself: ${path}`, "Use a loop to repeat cells."),
        );
      } else if (callers.length >= LIMITS.nesting) {
        report(
          errorAt(
            file,
            span,
            "too-deep",
            `sub-pipelines nest deeper than the limit of ${LIMITS.nesting}`,
            "Call fewer levels.",
          ),
        );
      } else {
        for (const problem of checkCall(file, cell, called)) report(problem);
        visit(
          called,
          [...within, cell],
          [...callers, called.path],
          Object.fromEntries(called.pipeline.frontmatter.variables),
        );
      }
    }
  };
  visit(top, [], [top.path], topValues);
  for (const { file, cell, option, message, fix } of misplacedCells(placeCells(reached)))
    problems.push(errorAt(file, spanOfOption(cell, option), "not-remote", message, fix));
  return { problems, reached, agents, mayUseAgents };
}

function missingAgents(files: PipelineFiles, agents: AgentUse[]): Problem[] {
  return agents.flatMap(({ file, cell, name }) => {
    const agent = files.agent(name);
    // Claude Code looks for agents from the folder that it starts in, which only the run knows.
    if (!("problem" in agent) || cell.options.cwd !== undefined || cell.lateOptions.cwd) return [];
    return errorAt(file, spanOfOption(cell, "agent"), "missing-agent", agent.problem.message, agent.problem.fix);
  });
}

/** The `with.` options of a `pipeline` cell against the inputs of the pipeline that it calls. */
function checkCall(file: PipelineFile, cell: Cell, called: PipelineFile): Problem[] {
  const { frontmatter } = called.pipeline;
  const literal = cell.options.with ?? {};
  const late = Object.keys(cell.lateOptions).flatMap((name) =>
    name.startsWith("with.") ? name.slice("with.".length) : [],
  );
  const given = [...Object.keys(literal), ...late];
  const target = relative(findProject(file.path), called.path);
  const problems: Problem[] = [];
  for (const name of given) {
    const span = spanOfOption(cell, `with.${name}`);
    const input = frontmatter.inputs.get(name);
    const value = literal[name];
    if (!input) {
      const meant = nearest(name, frontmatter.inputs.keys());
      const fix = meant ? `Did you mean with.${meant}?` : `Remove it, or declare it under inputs in ${target}.`;
      problems.push(errorAt(file, span, "unknown-input", `${target} has no input "${name}"`, fix));
    } else if (value !== undefined) {
      const { diagnostics } = resolveValues(
        { ...frontmatter, inputs: new Map([[name, input]]) },
        { [name]: value },
        {},
      );
      problems.push(...diagnostics.map((diagnostic) => problemIn(file, { ...diagnostic, span })));
    }
  }
  for (const [name, input] of frontmatter.inputs) {
    if (input.default !== undefined || given.includes(name)) continue;
    problems.push(
      errorAt(
        file,
        cell.syntax.opening,
        "missing-argument",
        `${target} needs the input "${name}"`,
        `Add with.${name}=VALUE.`,
      ),
    );
  }
  return problems;
}

export function missingPrograms(reached: Reached[], project: string): Problem[] {
  return [...new Set(reached.map(({ file }) => file))].flatMap((file) =>
    file.pipeline.frontmatter.requires
      .filter(({ name }) => !findProgram(name, { cwd: project }))
      .map(({ name, span }) =>
        errorAt(
          file,
          span,
          "missing-program",
          `${name} is required and is not on PATH`,
          `Install ${name}, or add its folder to PATH.`,
        ),
      ),
  );
}

/** All that is wrong with a pipeline, whatever its inputs. `source` stands in for the file. */
export async function checkPipeline(path: string, source?: string): Promise<Problem[]> {
  return (await checkWithoutInputs(path, source)).problems;
}

/**
 * What parsing `source` alone cannot tell, placed in it. A sub-pipeline's first error is placed at the cell that leads
 * there.
 */
export async function checkNamedFiles(path: string, source: string): Promise<Diagnostic[]> {
  const { problems, reached } = await checkWithoutInputs(path, source);
  const parsed = new Set(reached[0]?.file.pipeline.diagnostics.map(({ span }) => span));
  const blamed = new Set<Cell>();
  return problems.flatMap(({ at, ...problem }) => {
    if (!at) return [];
    if (at.path === reached[0]?.file.path) return parsed.has(at.span) ? [] : [{ ...problem, span: at.span }];
    const caller = reached.find(({ file }) => file.path === at.path)?.within[0];
    if (!caller || problem.severity !== "error" || blamed.has(caller)) return [];
    blamed.add(caller);
    const place = `${relative(dirname(path), at.path)}:${positionAt(at.source, at.span.start).line}`;
    return [{ ...problem, message: `${place}: ${problem.message}`, span: spanOfOption(caller, "src") }];
  });
}

async function checkWithoutInputs(path: string, source?: string): Promise<{ problems: Problem[]; reached: Reached[] }> {
  const files = new PipelineFiles(findProject(path), source === undefined ? {} : { [path]: source });
  const file = files.at(path);
  if ("problems" in file) return { ...file, reached: [] };
  const { problems, reached } = await checkFiles(files, file, Object.fromEntries(file.pipeline.frontmatter.variables));
  // The document is sound on a machine that has them.
  const programs = missingPrograms(reached, files.project).map((problem) => ({
    ...problem,
    severity: "warning" as const,
  }));
  return { problems: [...problems, ...programs], reached };
}
