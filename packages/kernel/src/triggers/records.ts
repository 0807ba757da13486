import { randomBytes } from "node:crypto";
import type { Store } from "../store/store.ts";

/** What became of the last time that a trigger fired. */
export interface Firing {
  at: number;
  run?: string;
  /** Why nothing ran. */
  skipped?: string;
}

/** A person's consent, on this machine, to run one pipeline as it read at the time. */
export interface Enablement {
  path: string;
  fingerprint: string;
  /** Names its webhook's address. It is no secret. */
  hook: string;
  secret: string;
  last?: Firing;
}

const DELIVERY_MEMORY_MS = 30 * 86_400_000;

export function enablementsOf({ database }: Store, project: string): Enablement[] {
  return database
    .all<Omit<Enablement, "last"> & { last: string | null }>(
      "SELECT * FROM triggers WHERE project = ? ORDER BY path",
      project,
    )
    .map(({ last, ...row }) => ({ ...row, last: last === null ? undefined : (JSON.parse(last) as Firing) }));
}

/** Enabling again keeps the address and the secret, so the sender needs no change. */
export function saveEnablement({ database }: Store, project: string, path: string, fingerprint: string): void {
  const sql =
    "INSERT INTO triggers VALUES (?, ?, ?, ?, ?, NULL) ON CONFLICT (path) DO UPDATE SET project = excluded.project, fingerprint = excluded.fingerprint, last = NULL";
  database.run(sql, path, project, fingerprint, randomBytes(6).toString("hex"), randomBytes(24).toString("hex"));
}

export function disableTriggers({ database }: Store, path: string): void {
  database.run("DELETE FROM triggers WHERE path = ?", path);
}

export function recordFiring({ database }: Store, hook: string, firing: Firing): void {
  database.run("UPDATE triggers SET last = ? WHERE hook = ?", JSON.stringify(firing), hook);
}

export function earlierDelivery(
  { database }: Store,
  hook: string,
  names: string[],
): { run: string | null } | undefined {
  const sql = "SELECT run FROM deliveries WHERE hook = ? AND name = ?";
  return names.map((name) => database.get<{ run: string | null }>(sql, hook, name)).find((found) => found);
}

export function recordDelivery({ database }: Store, hook: string, names: string[], run: string | null): void {
  database.run("DELETE FROM deliveries WHERE at < ?", Date.now() - DELIVERY_MEMORY_MS);
  for (const name of names)
    database.run("INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?, ?)", hook, name, run, Date.now());
}
