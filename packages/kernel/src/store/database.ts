import { closeSync, existsSync, openSync } from "node:fs";
import type Sqlite from "better-sqlite3";
import { explainStoreFailure, hasCode, StoreError } from "./errors.ts";
import { MIGRATIONS } from "./migrations.ts";
import { connect } from "./sqlite.ts";

const BUSY_TIMEOUT_MS = 60_000;

type Value = string | number | null;

/** One connection, which prepares each statement on first use and words the failures that a person can fix. */
export class Database {
  readonly #connection: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement<Value[]>>();

  constructor(readonly file: string) {
    this.#connection = this.#explained(() => {
      // SQLite gives its other files the mode of this one.
      if (!existsSync(file)) closeSync(openSync(file, "a", 0o600));
      return connect(file, { timeout: BUSY_TIMEOUT_MS });
    });
    try {
      this.#explained(() => this.#prepareSchema());
    } catch (error) {
      this.close();
      throw error;
    }
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.#explained(() => this.#statement(sql).get(...values) as Row | undefined);
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#explained(() => this.#statement(sql).all(...values) as Row[]);
  }

  run(sql: string, ...values: Value[]): Sqlite.RunResult {
    return this.#explained(() => this.#statement(sql).run(...values));
  }

  /** Takes the write lock first, so that what `work` reads still holds when it writes. An inner one joins the outer. */
  transaction<Outcome>(work: () => Outcome): Outcome {
    if (this.#connection.inTransaction) return work();
    this.run("BEGIN IMMEDIATE");
    try {
      const outcome = work();
      this.run("COMMIT");
      return outcome;
    } finally {
      if (this.#connection.inTransaction) this.run("ROLLBACK");
    }
  }

  close(): void {
    this.#connection.close();
  }

  #statement(sql: string): Sqlite.Statement<Value[]> {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.#connection.prepare(sql)));
    return statement;
  }

  #explained<Outcome>(work: () => Outcome): Outcome {
    try {
      return work();
    } catch (error) {
      throw explainStoreFailure(error, this.file);
    }
  }

  #prepareSchema(): void {
    const current = this.#version() === MIGRATIONS.length;
    this.#connection.exec("PRAGMA synchronous = NORMAL");
    if (current) return;
    this.#useWriteAheadLog();
    this.transaction(() => {
      for (const migration of MIGRATIONS.slice(this.#version())) this.#connection.exec(migration);
      this.#connection.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }

  #version(): number {
    const version = this.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
    if (version <= MIGRATIONS.length) return version;
    throw new StoreError(
      "newer",
      `${this.file} was written by a newer Lanebook (format ${version}; this one reads up to ${MIGRATIONS.length})`,
      "Update Lanebook, or set LANEBOOK_HOME to another folder.",
    );
  }

  /** When two processes switch at once, SQLite fails one of them at once instead of letting it wait. */
  #useWriteAheadLog(): void {
    const deadline = Date.now() + BUSY_TIMEOUT_MS;
    for (;;) {
      try {
        this.#connection.exec("PRAGMA journal_mode = WAL");
        return;
      } catch (error) {
        if (!hasCode(error, "SQLITE_BUSY") || Date.now() > deadline) throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + Math.random() * 10);
      }
    }
  }
}
