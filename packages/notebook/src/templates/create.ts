import { api, unwrap } from "../api/index.ts";
import { documentUrl, navigate } from "../app/router.ts";
import { SHARED_FOLDER } from "../files/pipelines.ts";

/** Saves a new pipeline and shows it. It never replaces a file, and rejects with a message for the person. */
export async function createPipeline(name: string, source: string, isCopy = false): Promise<void> {
  const { path } = await unwrap(api.templates.create.$post({ json: { name: tidy(name), source, isCopy } }));
  navigate(documentUrl(path));
}

const isPath = (name: string): boolean => /\/|\.(md|markdown)$/i.test(name);
const tidy = (name: string): string => (isPath(name) ? name.trim() : name.trim().replaceAll(/\s+/g, "-"));

export function nameHint(name: string): string {
  return !name.trim() || isPath(name.trim())
    ? "A name, or a path from the project's top such as docs/release.md"
    : `Saved as ${SHARED_FOLDER}/${tidy(name)}.md`;
}
