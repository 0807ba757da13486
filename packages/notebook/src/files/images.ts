import { toast } from "sonner";
import { api, unwrap } from "../api/index.ts";
import type { OpenDocument } from "../document/store.ts";
import { sessionAt } from "./sessions.ts";

/** What browsers call an image that comes from the clipboard, and not from a file. */
const UNNAMED = /^image\.\w+$/;

/** The files that a paste is about. A word processor adds a picture of its text, where the text is what is meant. */
export function pastedFiles(data: DataTransfer): File[] {
  return data.getData("text/plain") && data.getData("text/html") ? [] : [...data.files];
}

/** Saves images beside the document, and gives the markdown that shows them. The person is told of any that fails. */
export async function saveImages(doc: OpenDocument, files: File[]): Promise<string> {
  const { path } = doc.getState();
  const images: string[] = [];
  for (const file of files) {
    const name = UNNAMED.test(file.name) ? `${path.replace(/^.*\/|\.\w+$/g, "")}-${file.name}` : file.name;
    const query = { path, project: sessionAt(path)?.project, name };
    await unwrap(api.files.image.$post({ query }, { init: { body: file } })).then(
      (saved) => images.push(`![${saved.name.replace(/\.\w+$/, "").replace(/[-_]/g, " ")}](${saved.name})`),
      (error: Error) => toast.error(`${file.name} was not added`, { description: error.message }),
    );
  }
  return images.join("\n\n");
}
