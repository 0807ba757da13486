import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { type AiTask, finalFailure, type Outcome, type Shape } from "@lanebook/engine";
import type { FoundAgent } from "../agents/find.ts";

// What an AI task takes from files.

/** Linux passes no longer argument to a program. */
const LONGEST_SCHEMA_BYTES = 120_000;

export async function agentOf({ agent, worktree }: AiTask, cwd: string, project: string): Promise<FoundAgent> {
  if (agent === undefined) return {};
  const { findAgent } = await import("../agents/find.ts");
  const found = findAgent(cwd, agent);
  // A worktree lacks the files that git ignores, and Claude Code then looks in the main checkout.
  return "problem" in found && worktree !== undefined ? findAgent(project, agent) : found;
}

export async function readSchema(given: AiTask["schema"], project: string): Promise<Pick<Shape, "schema"> | Outcome> {
  let schema: unknown = given;
  try {
    if (typeof given === "string") schema = JSON.parse((await readFile(resolve(project, given), "utf8")).trim());
  } catch (error) {
    return finalFailure("bad-schema", `its schema ${given} cannot be read as JSON: ${(error as Error).message}`);
  }
  if (schema === undefined) return {};
  if (typeof schema !== "object" || schema === null || Array.isArray(schema)) {
    return finalFailure("bad-schema", "its schema is not a JSON object");
  }
  if (Buffer.byteLength(JSON.stringify(schema)) > LONGEST_SCHEMA_BYTES) {
    return finalFailure("bad-schema", `its schema is over the limit of ${LONGEST_SCHEMA_BYTES} bytes`);
  }
  return { schema: schema as Shape["schema"] };
}
