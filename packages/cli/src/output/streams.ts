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

export function printJson(value: unknown): void {
  print(JSON.stringify(value, undefined, 2));
}
