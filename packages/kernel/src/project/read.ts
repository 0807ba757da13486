import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { LIMITS } from "@lanebook/document";
import type { Refusal } from "../runs/requests.ts";
import { refusal } from "./refusal.ts";

/** The text exactly as saved, BOM and CRLF included. Other encodings are refused, as saving would corrupt them. */
export function readDocument(path: string): { source: string } | Refusal {
  let bytes: Buffer;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return refusal("unreadable-document", `${path} is not a file`, "Name a markdown file.");
    if (stats.size > LIMITS.documentBytes) {
      return refusal(
        "document-too-large",
        `${path} is over the limit of ${LIMITS.documentBytes / 1024 / 1024} MB for a document`,
        "Split it into sub-pipelines, or move its data to files that its cells read.",
      );
    }
    bytes = readFileSync(path);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    return code === "ENOENT"
      ? refusal("missing-pipeline", `there is no file ${path}`, "Check the path.")
      : refusal("unreadable-document", `cannot read ${path} (${message})`, "Check the path and its permissions.");
  }
  const source = bytes.toString();
  if (isUtf8(bytes)) return { source };
  const start = source.indexOf("\ufffd");
  const at = { path, source, span: { start, end: start + 1 } };
  const message = `${path} is not UTF-8 text`;
  return { problems: [{ severity: "error", code: "not-utf8", message, fix: "Save it as UTF-8.", at }] };
}
