import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { type Cell, type createParser, parsePipeline, positionAt } from "@lanebook/document";
import type { InstanceInfo, PipelineFile, Reason, World } from "@lanebook/engine";
import type { FoundAgent, findAgent } from "../agents/find.ts";
import { OutputError } from "../logs/files.ts";
import { outputFile, readLogText, readOutput, storeOutput } from "../logs/outputs.ts";
import { findPipeline } from "../project/find.ts";
import { readDocument } from "../project/read.ts";
import type { Problem, Refusal } from "./requests.ts";

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 16);
}

/** The pipelines of one run. Each is read once, so a file that changes meanwhile does not change the run. */
export class PipelineFiles {
  readonly #files = new Map<string, PipelineFile>();
  readonly #found = new Map<string, { path: string } | Refusal>();
  readonly #agents = new Map<string, FoundAgent>();
  /** Handed in once a cell is seen to name an agent, since other runs need not load it. */
  findAgent?: typeof findAgent;
  hasGitCells = false;
  /** Finds what is wrong with a sub-pipeline as it is about to start, beyond its own text. */
  checkCalled?: (file: PipelineFile) => Problem[];
  /** Called for each file that is read from disk. */
  onRead?: (path: string, source: string) => void;

  /** `sources` stand in for the files at those paths. */
  constructor(
    readonly project: string,
    readonly sources: Record<string, string> = {},
    readonly parser?: ReturnType<typeof createParser>,
  ) {}

  at(path: string): PipelineFile | Refusal {
    const known = this.#files.get(path);
    if (known) return known;
    let source = this.sources[path];
    if (source === undefined) {
      const read = readDocument(path);
      if ("problems" in read) return read;
      source = this.sources[path] = read.source;
      this.onRead?.(path, source);
    }
    const file = {
      path,
      pipeline: this.parser && this.#files.size === 0 ? this.parser.parse(source) : parsePipeline(source),
    };
    this.#files.set(path, file);
    this.hasGitCells ||= [...file.pipeline.byId.values()].some(({ kind }) => kind === "git");
    return file;
  }

  agent(name: string): FoundAgent {
    const found = this.#agents.get(name) ?? this.findAgent?.(this.project, name) ?? {};
    this.#agents.set(name, found);
    return found;
  }

  /** An instance's cell, unless a reference chooses a sub-pipeline on the way to it. */
  cellAt(top: PipelineFile, { id, within = [] }: InstanceInfo): Cell | undefined {
    let file = top;
    for (const caller of within) {
      const src = file.pipeline.byId.get(caller)?.options.src;
      const called = src === undefined ? undefined : this.called(file.path, src);
      if (!called || "problems" in called) return undefined;
      file = called;
    }
    return file.pipeline.byId.get(id);
  }

  /** The pipeline that `src` names in the one at `from`. */
  called(from: string, src: string): PipelineFile | Refusal {
    const call = `${from}\0${src}`;
    const found = this.#found.get(call) ?? findPipeline(src, dirname(from), this.project);
    this.#found.set(call, found);
    return "problems" in found ? found : this.at(found.path);
  }
}

function orReason(read: () => string): string | Reason {
  try {
    return read();
  } catch (error) {
    if (error instanceof OutputError) return error.reason;
    throw error;
  }
}

const MOST_TOLD = 5;

function withPlace({ message, at }: Problem, project: string): string {
  if (!at) return message;
  const { line, column } = positionAt(at.source, at.span.start);
  return `${relative(project, at.path)}:${line}:${column}: ${message}`;
}

export function worldOf(home: string, files: PipelineFiles): World {
  return {
    digest,
    readOutput: (output) => orReason(() => readOutput(home, output)),
    readLog: (log) => orReason(() => readLogText(home, log)),
    storeOutput: (stamp, text) => storeOutput(home, stamp, text),
    outputFile: (stamp, output) => orReason(() => outputFile(home, stamp, output)),
    readDefinition(option, name) {
      if (option === "agent") {
        const found = files.agent(name);
        return "problem" in found ? undefined : found.agent?.source;
      }
      try {
        return readFileSync(resolve(files.project, name), "utf8");
      } catch {
        // The cell says why when it runs.
        return undefined;
      }
    },
    loadPipeline(from, src) {
      const file = files.called(from, src);
      if ("problems" in file)
        return { code: "missing-pipeline", message: file.problems.map(({ message }) => message).join("; ") };
      const { path, pipeline } = file;
      const problems =
        files.checkCalled?.(file) ??
        pipeline.diagnostics.map((found) => ({ ...found, at: { path, source: pipeline.source, span: found.span } }));
      const errors = problems.filter(({ severity }) => severity === "error");
      if (errors.length === 0) return file;
      const told = errors.slice(0, MOST_TOLD).map((error) => withPlace(error, files.project));
      return { code: "bad-pipeline", message: told.join("; ") };
    },
  };
}
