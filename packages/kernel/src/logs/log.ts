import { isUtf8 } from "node:buffer";
import { closeSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { INLINE_OUTPUT_BYTES, type Output, type Reason, type Stamp, REFERENCE_LIMIT_BYTES } from "@lanebook/engine";
import type { Stream } from "../runners/runner.ts";
import { MASK, maskBytes, type Masked } from "../secrets/masking.ts";
import type { RunSecrets } from "../secrets/secrets.ts";
import { logName, openPrivate, OutputError, outputName, piecesOf, readRange, storageError } from "./files.ts";
import { inlinePart, withoutFinalNewline } from "./outputs.ts";

export interface AttemptLog {
  /** Never throws. It still works after `close`, for processes that outlive their cell. */
  write(stream: Stream, chunk: Uint8Array | string): void;
  /** Standard output up to now, for the attempt's one result. `unmasked` is the true text, if masking changed it. */
  output(): { output: Output; unmasked?: string };
  close(): void;
  /** Why the log is incomplete, such as a full disk. An attempt with one has failed. Read it after `output`. */
  readonly failure: Reason | undefined;
}

const NOTHING: Buffer = Buffer.alloc(0);

/**
 * `onChunk` gets the masked bytes once they are in the file, with their offset there. `onFailure` is called at most
 * once, so that the caller can stop the attempt.
 */
export function openLog(
  home: string,
  stamp: Stamp,
  secrets: Pick<RunSecrets, "patterns">,
  onChunk: (stream: Stream, bytes: Buffer, offset: number) => void = () => {},
  onFailure: (reason: Reason) => void = () => {},
): AttemptLog {
  const log = logName(stamp);
  const files = new Map<string, number>();
  const undecided = { stdout: NOTHING, stderr: NOTHING };
  const flushed = { stdout: NOTHING, stderr: NOTHING };
  let logBytes = 0;
  let failure: Reason | undefined;
  let closed = false;

  // Standard output is in `head` while it is short. After that it is the log itself, until stderr is written to.
  const head: Buffer[] = [];
  let outputBytes = 0;
  let outputFile: string | undefined;
  // The true text is the masked one with these put back, so it needs no copy of its own.
  let hidden: Masked["hidden"] = [];
  let trueBytes = 0;
  let masked = false;

  function append(name: string, bytes: Buffer): void {
    const file = files.get(name) ?? openPrivate(resolve(home, name), "a");
    files.set(name, file);
    writeFileSync(file, bytes);
  }

  function moveOutputTo(name: string, pieces: Iterable<Buffer>): void {
    if (name !== log) for (const piece of pieces) append(name, piece);
    outputFile = name;
  }

  const moveHeadToFile = () => moveOutputTo(logBytes === outputBytes ? log : outputName(stamp), head);

  function keepOutput(bytes: Buffer): void {
    if (outputFile === undefined) {
      head.push(bytes);
      if (outputBytes + bytes.length > INLINE_OUTPUT_BYTES) moveHeadToFile();
      return;
    }
    // Stderr that only follows the output costs no copy: the output is then the start of the log.
    if (outputFile === log && logBytes !== outputBytes) {
      moveOutputTo(outputName(stamp), piecesOf(resolve(home, log), outputBytes));
    }
    if (outputFile !== log) append(outputFile, bytes);
  }

  function attempt(write: () => void): void {
    if (failure) return;
    try {
      write();
    } catch (error) {
      failure = (error instanceof OutputError ? error : storageError(error, resolve(home, log))).reason;
      onFailure(failure);
    }
  }

  function pass(stream: Stream, input: Buffer, more: boolean): void {
    if (input.length === 0) return;
    const { bytes: all, rest, hidden: found } = maskBytes(input, secrets.patterns, { more });
    // What a flush lets out is masked again with whatever follows, so that the rest of a secret cannot join it.
    const shown = flushed[stream];
    let repeated = 0;
    while (repeated < shown.length && shown[repeated] === all[repeated]) repeated++;
    const bytes = repeated > 0 ? all.subarray(repeated) : all;
    undecided[stream] = more ? rest : input;
    flushed[stream] = more ? (bytes.length === 0 ? shown.subarray(repeated) : NOTHING) : all;
    if (bytes.length === 0) return;
    const offset = logBytes;
    attempt(() => {
      append(log, bytes);
      if (stream === "stdout") {
        keepOutput(bytes);
        masked ||= found.length > 0;
        trueBytes += input.length - rest.length;
        if (trueBytes > REFERENCE_LIMIT_BYTES) hidden = [];
        else for (const { at, original } of found) hidden.push({ at: outputBytes + at, original });
        outputBytes += bytes.length;
      }
      logBytes += bytes.length;
    });
    if (!failure) onChunk(stream, bytes, offset);
  }

  function flush(): void {
    pass("stdout", undecided.stdout, false);
    pass("stderr", undecided.stderr, false);
  }

  function closeFiles(): void {
    for (const file of files.values()) closeSync(file);
    files.clear();
  }

  function unmask(bytes: Buffer): string {
    let read = 0;
    const parts = hidden.flatMap(({ at, original }) => {
      const before = bytes.subarray(read, at);
      read = at + MASK.length;
      return [before, original];
    });
    return withoutFinalNewline(Buffer.concat([...parts, bytes.subarray(read)]).toString());
  }

  return {
    write(stream, chunk) {
      const bytes = Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk);
      pass(stream, undecided[stream].length > 0 ? Buffer.concat([undecided[stream], bytes]) : bytes, true);
      if (closed) closeFiles();
    },
    output() {
      flush();
      const start = Buffer.concat(head);
      // Text cannot hold these bytes, and `.file` has to give them back.
      if (outputFile === undefined && !isUtf8(start)) attempt(moveHeadToFile);
      const text = outputBytes > INLINE_OUTPUT_BYTES ? inlinePart(start) : withoutFinalNewline(start.toString());
      const output: Output = { text, bytes: outputBytes };
      if (outputFile !== undefined) output.file = outputFile;
      if (masked) output.masked = true;
      if (hidden.length === 0) return { output };
      return { output, unmasked: unmask(outputFile ? readRange(resolve(home, outputFile), 0, outputBytes) : start) };
    },
    close() {
      flush();
      closeFiles();
      closed = true;
    },
    get failure() {
      return failure;
    },
  };
}
