/** A reader that has gone away, such as `head`, is no reason to stop or to fail. */
function tolerant(stream: NodeJS.WriteStream): NodeJS.WriteStream {
  if (stream.listenerCount("error") === 0) stream.on("error", () => {});
  return stream;
}

export function print(text: string): void {
  tolerant(process.stdout).write(`${text}\n`);
}

export function printError(text: string): void {
  tolerant(process.stderr).write(`${text}\n`);
}

/** JSON leaves the C1 controls as they are, and some terminals obey them. */
export function toJson(value: unknown): string {
  const escape = (control: string): string => `\\u00${control.charCodeAt(0).toString(16)}`;
  return JSON.stringify(value, undefined, 2).replace(/[\x7f-\x9f]/g, escape);
}

export function printJson(value: unknown): void {
  print(toJson(value));
}

/** Waits for the reader to take it. False once the reader has gone. */
export function printPiece(piece: Uint8Array | string): Promise<boolean> {
  return new Promise((resolve) => tolerant(process.stdout).write(piece, (error) => resolve(!error)));
}
