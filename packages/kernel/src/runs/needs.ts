import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Outcome } from "@lanebook/engine";
import { statOf } from "../project/root.ts";
import type { RunSecrets } from "../secrets/secrets.ts";

export function folderWithin(checkout: string, cwd = "."): string {
  return resolve(checkout, cwd.replace(/^~(?=\/|$)/, homedir));
}

/** The failure of a task that lacks its folder or a secret on this machine, which `where` names. */
export function unmetNeed(
  cwd: string,
  secrets: RunSecrets,
  required: string[],
  where = "",
): Pick<Outcome, "status" | "reason" | "final"> | undefined {
  if (!statOf(cwd)?.isDirectory()) {
    const message = secrets.mask(`its folder ${cwd} does not exist${where}`);
    return { status: "failed", reason: { code: "missing-folder", message } };
  }
  const missing = secrets.missing().filter((name) => required.includes(name));
  if (missing.length === 0) return undefined;
  const message = `the secret ${missing.join(", ")} has no value${where}`;
  return { status: "failed", final: true, reason: { code: "missing-secret", message } };
}
