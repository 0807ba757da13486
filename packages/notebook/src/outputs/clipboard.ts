import { toast } from "sonner";

/** Copies text, which may still be on its way, and says how it went. */
export async function copyText(text: string | Promise<string>, done = "Copied"): Promise<void> {
  try {
    // Safari lets a page write only during the click, so the clipboard is handed the promise.
    const blob = Promise.resolve(text).then((ready) => new Blob([ready], { type: "text/plain" }));
    await Promise.all([blob, navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })])]);
    toast(done);
  } catch (error) {
    toast.error("Nothing was copied", { description: (error as Error).message });
  }
}
