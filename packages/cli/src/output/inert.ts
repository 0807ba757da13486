// oxlint-disable no-control-regex
// Text from documents, commands and models is shown, never obeyed.

const COLOUR = /\x1b\[[\d;:]*m/g;
const SEQUENCE =
  /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])|[\0-\x08\x0b-\x1f\x7f-\x9f]/g;
const CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

function picture(control: string): string {
  const code = control.charCodeAt(0);
  return code < 0x20 ? String.fromCharCode(0x2400 + code) : `\\u${code.toString(16).padStart(4, "0")}`;
}

/** Makes control characters visible, so that nothing in a question or a title can hide behind one. */
export function inert(text: string): string {
  return text.replace(COLOUR, "").replaceAll("\r\n", "\n").replace(CONTROL, picture);
}

export function inertLine(text: string): string {
  return inert(text).replace(/[\n\t]+/g, " ");
}

/** A program's output as it was left: the last state of each progress bar, with colours if wanted. */
export function settledLines(text: string, keepColours: boolean): string {
  return text
    .split("\n")
    .map((line) => settledLine(line, keepColours))
    .join("\n");
}

function settledLine(line: string, keepColours: boolean): string {
  let end = line.length;
  while (line[end - 1] === "\r") end--;
  const last = line.slice(line.lastIndexOf("\r", end - 1) + 1, end);
  const settled = last.replace(SEQUENCE, (found) => (keepColours && found.search(COLOUR) === 0 ? found : ""));
  return settled.includes("\x1b") ? `${settled}\x1b[0m` : settled;
}

/** A quick test for what could move the cursor or start a sequence. In UTF-8, each C1 control starts with 0xc2. */
export function mayHoldControls(bytes: Buffer): boolean {
  return [0x1b, 0x0d, 0x08, 0x07, 0x0e, 0xc2].some((byte) => bytes.includes(byte));
}
