import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createTreeTools, type ProcessTree } from "./trees.ts";

/** What must not outlast this process. */
export interface Ward extends ProcessTree {
  /** A temporary folder to remove once the processes are gone. */
  folder?: string;
}

// The guardian is a shell in a session of its own, which only remembers the last line that we sent. Its input ends
// when we die, by whatever signal. Only if something is still guarded then does it cost a Node process.
const WAIT = `trap '' HUP INT TERM; while read -r line; do wards=$line; done; [ -z "$wards" ] || exec "$0" -e "$1" <<END
$wards
END`;
const CLEAN_UP = `const fs = require("node:fs"), wards = JSON.parse(fs.readFileSync(0, "utf8"));
(${createTreeTools.toString()})({ ownDescendants: false }).end(wards, 1000).then(() => {
  for (const { folder } of wards) if (folder) fs.rmSync(folder, { recursive: true, force: true });
});`;

const wards = new Set<Ward>();
let guardian: Socket | undefined;

function startGuardian(): Socket {
  const child = spawn("/bin/sh", ["-c", WAIT, process.execPath, CLEAN_UP], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const forget = () => (guardian = undefined);
  child.on("error", forget).on("exit", forget).unref();
  return (child.stdin as Socket).on("error", () => {}).unref();
}

function tellGuardian(): void {
  guardian ??= startGuardian();
  guardian.write(wards.size > 0 ? `${JSON.stringify([...wards])}\n` : "\n");
}

/** Ends the tree if this process dies, even by `kill -9`, before the returned function is called. */
export function guardTree(ward: Ward): () => void {
  wards.add(ward);
  tellGuardian();
  return () => {
    if (wards.delete(ward)) tellGuardian();
  };
}
