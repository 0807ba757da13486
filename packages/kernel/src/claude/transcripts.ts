import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Transcript } from "@lanebook/lanes";
import { readRange } from "../logs/files.ts";
import { refusal } from "../project/refusal.ts";
import { statOf } from "../project/root.ts";
import type { Refusal } from "../runs/requests.ts";

export const TRANSCRIPT_LIMIT_MB = 400;
const AGENT_FILE = /^agent-(.+)\.jsonl$/;
/** Enough of a subagent's file to hold the id of its session. */
const HEAD_BYTES = 256 * 1024;

function agentFilesIn(folder: string): string[] {
  const names = statOf(folder)?.isDirectory() ? readdirSync(folder).toSorted() : [];
  return names.filter((name) => AGENT_FILE.test(name)).map((name) => join(folder, name));
}

function openingOf(path: string): { session?: string; startedAt: string } {
  const head = readRange(path, 0, HEAD_BYTES).toString();
  return {
    session: /"sessionId":\s*"([^"]+)"/.exec(head)?.[1],
    startedAt: /"timestamp":\s*"([^"]+)"/.exec(head)?.[1] ?? "",
  };
}

function agentFilesBeside(path: string): string[] {
  const { session, startedAt } = openingOf(path);
  if (session === undefined || AGENT_FILE.test(basename(path))) return [];
  return agentFilesIn(dirname(path)).filter((file) => {
    const opening = openingOf(file);
    return opening.session === session && opening.startedAt >= startedAt;
  });
}

/** Reads a session's file with those of its subagents, which are in a folder of its name or, in old versions, beside it. */
export function readTranscript(path: string): Transcript | Refusal {
  if (!statOf(path)?.isFile()) {
    const fix = "Name a session's .jsonl file. Claude Code keeps them in ~/.claude/projects.";
    return refusal("missing-transcript", `there is no file ${path}`, fix);
  }
  try {
    const name = basename(path);
    const agents = [...agentFilesIn(join(path.replace(/\.jsonl$/, ""), "subagents")), ...agentFilesBeside(path)];
    if ([path, ...agents].reduce((bytes, file) => bytes + statSync(file).size, 0) > TRANSCRIPT_LIMIT_MB * 1024 * 1024) {
      const message = `${name} and its subagents are over the limit of ${TRANSCRIPT_LIMIT_MB} MB`;
      return refusal("transcript-too-large", message, "Trace one subagent's file, or a part of the session.");
    }
    const subagents = agents.map((file) => {
      const meta = file.replace(/\.jsonl$/, ".meta.json");
      const id = AGENT_FILE.exec(basename(file))?.[1] ?? "";
      return { id, text: readFileSync(file, "utf8"), meta: statOf(meta) && readFileSync(meta, "utf8") };
    });
    return { name, text: readFileSync(path, "utf8"), subagents };
  } catch (error) {
    return refusal(
      "unreadable-transcript",
      `cannot read ${path} (${(error as Error).message})`,
      "Check its permissions.",
    );
  }
}
