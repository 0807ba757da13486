export function download(name: string, type: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text, text.endsWith("\n") ? "" : "\n"], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href));
}
