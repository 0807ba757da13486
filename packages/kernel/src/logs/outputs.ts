import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";
import {
  INLINE_OUTPUT_BYTES,
  lostFinalNewline,
  type Output,
  REFERENCE_LIMIT_BYTES,
  type Stamp,
} from "@lanebook/engine";
import { logPath, OutputError, outputName, piecesOf, readRange, sizeOf, writePrivate } from "./files.ts";

/** Outputs that are not standard output have their own suffix, as they keep a final newline. */
const STORED = ".txt";

export function withoutFinalNewline(text: string): string {
  return text.endsWith("\n") ? text.slice(0, -1) : text;
}

/** The part of a long output that its result holds. It never ends in half a character. */
export function inlinePart(bytes: Buffer): string {
  return new StringDecoder().write(bytes.subarray(0, INLINE_OUTPUT_BYTES));
}

function refuseIfTooLarge(what: string, bytes: number): void {
  if (bytes <= REFERENCE_LIMIT_BYTES) return;
  const size = Math.ceil((bytes / 1024 / 1024) * 10) / 10;
  throw new OutputError(
    "too-large",
    `the ${what} is ${size} MB, over the limit of 16 MB for one reference; use .file to get the output as a file`,
  );
}

/** The path of an output's file, which a cell may have moved or cut, since `.file` hands it out. */
function intactFile(home: string, file: string, bytes = 0): string {
  const path = resolve(home, file);
  if (existsSync(path) && sizeOf(path) >= bytes) return path;
  throw new OutputError("output-gone", `the output's file has been removed or changed: ${path}`);
}

/** Keeps text that is already masked as an attempt's output. Throws an `OutputError` if the disk refuses it. */
export function storeOutput(home: string, stamp: Stamp, text: string): Output {
  if (Buffer.byteLength(text) <= INLINE_OUTPUT_BYTES) return { text };
  const bytes = Buffer.from(text);
  const file = `runs/${stamp}${STORED}`;
  writePrivate(resolve(home, file), [bytes]);
  return { text: inlinePart(bytes), file, bytes: bytes.length };
}

/** The whole text, as `${id.output}` gives it. Throws an `OutputError` past the limit. */
export function readOutput(home: string, output: Output): string {
  if (output.file === undefined) return output.text;
  const path = intactFile(home, output.file, output.bytes);
  const bytes = output.bytes ?? sizeOf(path);
  refuseIfTooLarge("output", bytes);
  const text = readRange(path, 0, bytes).toString();
  return output.file.endsWith(STORED) ? text : withoutFinalNewline(text);
}

/** Both streams without colour codes, as `${id.log}` gives them. Throws an `OutputError` past the limit. */
export function readLogText(home: string, stamp: Stamp): string {
  const path = logPath(home, stamp);
  refuseIfTooLarge("log", sizeOf(path));
  return withoutFinalNewline(stripVTControlCharacters(readRange(path).toString()));
}

/** The absolute path of a file that holds exactly this output, for `${id.file}`. Throws an `OutputError`. */
export function outputFile(home: string, stamp: Stamp, output: Output): string {
  const copy = resolve(home, `${outputName(stamp)}put`);
  if (output.file === undefined) {
    const bytes = Buffer.from(lostFinalNewline(output) ? `${output.text}\n` : output.text);
    // Another cell may be reading it, so it is written again only if it has changed.
    if (!existsSync(copy) || !readRange(copy).equals(bytes)) writePrivate(copy, [bytes]);
    return copy;
  }
  const path = intactFile(home, output.file, output.bytes);
  if (output.bytes === undefined || sizeOf(path) === output.bytes) return path;
  // A background cell went on writing after its result.
  if (sizeOf(copy) !== output.bytes) writePrivate(copy, piecesOf(path, output.bytes));
  return copy;
}
