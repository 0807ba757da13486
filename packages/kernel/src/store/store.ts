import { join } from "node:path";
import { foldEvent, foldEvents } from "@lanebook/engine";
import type { Key, RunEvent, RunSettings, RunState } from "@lanebook/engine";
import type { Refusal, RunMessage } from "../runs/requests.ts";
import { Database } from "./database.ts";
import { explainStoreFailure, StoreError } from "./errors.ts";
import { listRuns, summarise, summaryOf } from "./history.ts";
import type { RunFilter, RunPage, RunRow, RunSummary } from "./history.ts";
import { defaultHome, ensureHome } from "./home.ts";
import { type Given, type LatestResult, readLatest, scopesOf, trackLatest } from "./latest.ts";
import { movePipeline } from "./moving.ts";
import { Owners } from "./owners.ts";
import { type Pruned, type PruneOptions, pruneRuns, trackLoans } from "./prune.ts";
import { findRunId, randomName } from "./run-ids.ts";
import { readSamples, recordSamples, type Sample } from "./samples.ts";
import { reportSpend, type SpendFilter, type SpendReport } from "./spend-report.ts";
import { trackSpend } from "./spend.ts";

/** Throws a `StoreError`, as any call on the store may, when the disk or the database is at fault. */
export function openStore(home: string = defaultHome()): Store {
  try {
    return new Store(ensureHome(home));
  } catch (error) {
    throw explainStoreFailure(error, home);
  }
}

/** The history of all runs, shared by any number of processes. */
export class Store {
  readonly database: Database;
  readonly #owners: Owners;
  /** Of the runs that this store owns, since inputs can be too large to compare at each event. */
  readonly #scopes = new Map<string, { settings: RunSettings; ids: number[] }>();

  constructor(readonly home: string) {
    this.database = new Database(join(home, "lanebook.db"));
    this.#owners = new Owners(home);
  }

  newRunId(): string {
    const id = randomName();
    return this.#row(id) ? this.newRunId() : id;
  }

  /** Stores events that `state` has already folded. `run-started` creates the run, owned by this store. */
  append(state: RunState, events: RunEvent[]): void {
    if (events.length === 0) return;
    try {
      this.database.transaction(() => this.#append(state, events));
    } catch (error) {
      this.#scopes.delete(state.id);
      throw error;
    }
  }

  /** Empty for an unknown run. Like every read, it first ends the run as `interrupted` if its owner has died. */
  events(run: string, afterSeq = 0, limit?: number): RunEvent[] {
    const row = this.#settled(run);
    return row ? this.#events(row.number, afterSeq, limit) : [];
  }

  summary(run: string): RunSummary | undefined {
    const row = this.#settled(run);
    return row && summaryOf(row);
  }

  /** By id, unique prefix or `last`, which is the latest to start in `project`. */
  findRun(given: string, project?: string): { id: string } | Refusal {
    return findRunId(this.database, given, project);
  }

  listRuns(filter: RunFilter = {}): RunPage {
    this.#settleAll();
    return listRuns(this.database, filter);
  }

  /** Takes a run that no live process owns, provided that its last event is still the one that the caller read. */
  claim(run: string, lastSeq: number): boolean {
    return this.database.transaction(() => {
      const row = this.#settled(run);
      if (!row || row.seq !== lastSeq || this.#owners.isAlive(row.owner)) return false;
      this.#setOwner(run, this.#owners.self());
      return true;
    });
  }

  /** False, and still owned, while messages wait. A run released before it has ended reads as `interrupted`. */
  release(run: string): boolean {
    return this.database.transaction(() => {
      if (!this.#owners.isSelf(this.#row(run)?.owner ?? null)) return true;
      if (this.#hasMessages(run)) return false;
      this.#setOwner(run, null);
      return true;
    });
  }

  hasLiveOwner(run: string): boolean {
    return this.#owners.isAlive(this.#row(run)?.owner ?? null);
  }

  /** True if a live owner will get the message. Otherwise it is not kept. */
  post(run: string, message: RunMessage): boolean {
    return this.database.transaction(() => {
      if (!this.hasLiveOwner(run)) return false;
      this.database.run("INSERT INTO inbox (run, body) VALUES (?, ?)", run, JSON.stringify(message));
      return true;
    });
  }

  /** Removes and returns the run's messages, oldest first. With none it takes no lock, so it is cheap to poll. */
  take(run: string): RunMessage[] {
    if (!this.#hasMessages(run)) return [];
    return this.database
      .all<{ id: number; body: string }>("DELETE FROM inbox WHERE run = ? RETURNING id, body", run)
      .sort((a, b) => a.id - b.id)
      .map(({ body }) => JSON.parse(body) as RunMessage);
  }

  /** Makes several calls one step, such as a run's last `append` and its `release`. */
  transaction<Outcome>(work: () => Outcome): Outcome {
    return this.database.transaction(work);
  }

  /**
   * The runs that any process has written since `cursor`, and the cursor for the next call. Without one, only that.
   * It is cheap to poll, and it notices owners that have died.
   */
  changes(cursor?: number): { cursor: number; runs: string[] } {
    this.#settleAll();
    const last = this.database.get<{ id: number | null }>("SELECT max(id) AS id FROM events")?.id ?? 0;
    if (cursor === undefined || cursor === last) return { cursor: last, runs: [] };
    const sql = "SELECT id FROM runs WHERE number IN (SELECT run FROM events WHERE id > ? AND id <= ?)";
    return { cursor: last, runs: this.database.all<{ id: string }>(sql, cursor, last).map(({ id }) => id) };
  }

  /** Each instance's latest real result: in any run of the pipeline, or in those that had the `given` values. */
  latestResults(path: string, given?: Given): Map<Key, LatestResult> {
    return readLatest(this.database, path, given);
  }

  spend(filter: SpendFilter = {}): SpendReport {
    this.#settleAll();
    return reportSpend(this.database, filter);
  }

  /** What the pipeline's cells have taken lately, by address, oldest first. */
  samples(path: string): Map<string, Sample[]> {
    return readSamples(this.database, path);
  }

  /** A pipeline's history follows its file. None of its runs may be going. */
  movePipeline(from: string, to: string): void {
    movePipeline(this.database, from, to);
  }

  /** Removes runs with their files. What they spent stays in `spend`, and what they took in `samples`. */
  prune(options: PruneOptions): Pruned {
    this.#settleAll();
    if (!options.dryRun) this.#owners.sweep();
    return pruneRuns(this.database, this.home, (owner) => this.#owners.isAlive(owner), options);
  }

  /** Runs that it still owns read as `interrupted` from now on. */
  close(): void {
    this.#owners.leave();
    this.database.close();
  }

  #row(run: string): RunRow | undefined {
    return this.database.get<RunRow>("SELECT * FROM runs WHERE id = ?", run);
  }

  #events(number: number, afterSeq: number, limit = -1): RunEvent[] {
    const sql = "SELECT body FROM events WHERE run = ? AND seq > ? ORDER BY seq LIMIT ?";
    return this.database
      .all<{ body: string }>(sql, number, afterSeq, limit)
      .map(({ body }) => JSON.parse(body) as RunEvent);
  }

  #hasMessages(run: string): boolean {
    return this.database.get("SELECT 1 FROM inbox WHERE run = ? LIMIT 1", run) !== undefined;
  }

  /** Messages to an owner that died go with it: a cancel or an answer was not meant for a later sitting. */
  #setOwner(run: string, owner: string | null): void {
    this.database.run("UPDATE runs SET owner = ? WHERE id = ?", owner, run);
    this.database.run("DELETE FROM inbox WHERE run = ?", run);
    this.#scopes.delete(run);
  }

  #settleAll(): void {
    const sql = "SELECT id, owner FROM runs WHERE status = 'running'";
    for (const { id, owner } of this.database.all<Pick<RunRow, "id" | "owner">>(sql)) {
      if (!this.#owners.isAlive(owner)) this.#settled(id);
    }
  }

  /** The run's row, after ending the run if its owner has died. */
  #settled(run: string): RunRow | undefined {
    const isOrphan = (row: RunRow): boolean => row.status === "running" && !this.#owners.isAlive(row.owner);
    const seen = this.#row(run);
    if (!seen || !isOrphan(seen)) return seen;
    return this.database.transaction(() => {
      const row = this.#row(run);
      if (!row || !isOrphan(row)) return row;
      const reason = { code: "interrupted", message: "Lanebook stopped before the run ended" };
      const end: RunEvent = { type: "run-ended", status: "interrupted", reason, seq: row.seq + 1, at: row.updated_at };
      this.#record(row.number, [], foldEvent(foldEvents(this.#events(row.number, 0)), end), [end]);
      this.#setOwner(run, null);
      return this.#row(run);
    });
  }

  #append(state: RunState, events: RunEvent[]): void {
    const { id, project, path, settings } = state;
    if (events[0]?.type === "run-started") {
      const sql = "INSERT INTO runs VALUES (NULL, ?, ?, ?, 'running', ?, 0, 0, 0, '')";
      this.database.run(sql, id, project, path, this.#owners.self());
    }
    const sql = "SELECT number, owner, seq FROM runs WHERE id = ?";
    const row = this.database.get<Pick<RunRow, "number" | "owner" | "seq">>(sql, id);
    if (!row || !this.#owners.isSelf(row.owner)) {
      const fix = `See what became of it with \`lanebook show ${id}\`.`;
      throw new StoreError("lost-run", `run ${id} no longer belongs to this process`, fix);
    }
    if (events[0]?.seq !== row.seq + 1) throw new Error(`Event ${events[0]?.seq} of run ${id} follows ${row.seq}`);
    let scopes = this.#scopes.get(id);
    if (scopes?.settings !== settings) {
      this.#scopes.set(id, (scopes = { settings, ids: scopesOf(this.database, state) }));
    }
    this.#record(row.number, scopes.ids, state, events);
  }

  #record(number: number, scopes: number[], state: RunState, events: RunEvent[]): void {
    const { database } = this;
    let seq = 0;
    for (const event of events) {
      seq = event.seq;
      const stored = database.run("INSERT INTO events VALUES (NULL, ?, ?, ?)", number, seq, JSON.stringify(event));
      trackLatest(database, scopes, state, event, Number(stored.lastInsertRowid));
      trackSpend(database, state, event);
      trackLoans(database, state.id, event);
      if (event.type === "run-ended") recordSamples(database, state);
    }
    const progress = "UPDATE runs SET seq = ?, updated_at = ?, cost_usd = ? WHERE number = ?";
    database.run(progress, seq, state.updatedAt, state.costUsd, number);
    if (events.some(({ type }) => type === "run-started" || type === "run-resumed" || type === "run-ended")) {
      const summary = JSON.stringify(summarise(state));
      database.run("UPDATE runs SET status = ?, summary = ? WHERE number = ?", state.status, summary, number);
    }
  }
}
