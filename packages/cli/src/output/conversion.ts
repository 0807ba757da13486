import { type Converted, parsePipeline } from "@lanebook/document";
import { readDocument, type Refusal, statOf } from "@lanebook/kernel";
import writeFileAtomic from "write-file-atomic";
import { type Ending, EXIT, isRefusal, refuse } from "../command.ts";
import { inertLine } from "./inert.ts";
import { printError, printJson, printPiece } from "./streams.ts";

export interface OutOptions {
  out?: string;
  json?: boolean;
}

export function isSameFile(path: string, other: string): boolean {
  const [a, b] = [statOf(path), statOf(other)];
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

/** A report or an export may replace an earlier one, but a slip of the shell's completion must not cost a pipeline. */
export function refuseOverPipeline(out: string | undefined): Refusal | undefined {
  const read = out === undefined ? undefined : readDocument(out);
  if (!read || isRefusal(read) || parsePipeline(read.source).cells.length === 0) return undefined;
  return refuse("usage", `--out would replace the pipeline ${out}`, "Give another path.");
}

export function unwritable(path: string, error: unknown): Refusal {
  const { code } = error as NodeJS.ErrnoException;
  return refuse("unwritable", `cannot write ${path} (${code})`, "Check its folder and its permissions.");
}

export async function writeOut(path: string, text: string): Promise<Refusal | undefined> {
  try {
    await writeFileAtomic(path, text);
    return undefined;
  } catch (error) {
    return unwritable(path, error);
  }
}

/** The text goes to stdout or to `--out`, and the notices to stderr. */
export async function deliverConversion({ text, notices }: Converted, { out, json }: OutOptions): Promise<Ending> {
  const refused = out === undefined ? undefined : await writeOut(out, text);
  if (refused) return refused;
  if (json) printJson({ text, notices, out });
  else {
    for (const notice of notices) printError(`note: ${inertLine(notice)}`);
    if (out === undefined) await printPiece(text);
    else printError(`Wrote ${inertLine(out)}.`);
  }
  return EXIT.succeeded;
}
