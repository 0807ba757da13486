import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 40_000;

/** Resolves with the first truthy value of `probe`. `what` names it if it never comes. */
export async function until<T>(probe: () => T | Promise<T>, what: string | (() => string) = String(probe)) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(10)) {
    const value = await probe();
    if (value) return value as NonNullable<T>;
  }
  throw new Error(`Gave up waiting for ${typeof what === "string" ? what : what()}`);
}

/** A zombie counts as dead: in a container, nothing may ever collect it. */
export function isAlive(pid: number): boolean {
  return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);
}
