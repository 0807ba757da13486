/** The database's `user_version` is the number of these that it has had. A released one never changes. */
export const MIGRATIONS = [
  `
  CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,
    path TEXT NOT NULL,
    status TEXT NOT NULL,
    owner TEXT,
    seq INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    cost_usd REAL NOT NULL,
    summary TEXT NOT NULL
  );
  CREATE INDEX runs_by_project ON runs (project);
  CREATE INDEX runs_by_path ON runs (path);
  CREATE INDEX runs_by_status ON runs (status);
  CREATE INDEX runs_by_project_status ON runs (project, status);
  CREATE INDEX runs_by_path_status ON runs (path, status);

  CREATE TABLE events (id INTEGER PRIMARY KEY, run INTEGER NOT NULL, seq INTEGER NOT NULL, body TEXT NOT NULL);
  CREATE UNIQUE INDEX events_by_run ON events (run, seq);

  CREATE TABLE inbox (id INTEGER PRIMARY KEY, run TEXT NOT NULL, body TEXT NOT NULL);

  -- Pruned runs whose folders may still exist.
  CREATE TABLE forgotten (run TEXT PRIMARY KEY) WITHOUT ROWID;

  -- A pipeline with one set of inputs and variables or, where given is empty, with any.
  CREATE TABLE scopes (id INTEGER PRIMARY KEY, path TEXT NOT NULL, given TEXT NOT NULL, UNIQUE (path, given));
  CREATE TABLE latest (scope INTEGER, key TEXT, event INTEGER NOT NULL, PRIMARY KEY (scope, key)) WITHOUT ROWID;

  -- The borrower has a result whose files are in the lender's folder.
  CREATE TABLE loans (borrower TEXT, lender TEXT, PRIMARY KEY (borrower, lender)) WITHOUT ROWID;

  -- What the rollups already hold of each instance's last attempt, while its run is live.
  CREATE TABLE counted (run TEXT, key TEXT, day TEXT NOT NULL, usage TEXT, PRIMARY KEY (run, key)) WITHOUT ROWID;
  CREATE TABLE model_spend (
    project TEXT, day TEXT, model TEXT,
    usd REAL NOT NULL, unknown INTEGER NOT NULL, input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL,
    PRIMARY KEY (project, day, model)
  ) WITHOUT ROWID;
  -- An amount is counted in its day, its ten days, its month and, where period is empty, all time.
  CREATE TABLE cell_spend (
    project TEXT, period TEXT, path TEXT, address TEXT,
    usd REAL NOT NULL, unknown INTEGER NOT NULL, saved_usd REAL NOT NULL, hits INTEGER NOT NULL,
    PRIMARY KEY (project, period, path, address)
  ) WITHOUT ROWID;

  CREATE TABLE samples (path TEXT, address TEXT, recent TEXT NOT NULL, PRIMARY KEY (path, address)) WITHOUT ROWID;

  CREATE TABLE cache (path TEXT, key TEXT, run TEXT NOT NULL, entry TEXT NOT NULL, PRIMARY KEY (path, key));

  -- The pipelines whose triggers a person has enabled, as they read then.
  CREATE TABLE triggers (
    path TEXT PRIMARY KEY, project TEXT NOT NULL, fingerprint TEXT NOT NULL,
    hook TEXT NOT NULL UNIQUE, secret TEXT NOT NULL, last TEXT
  );
  -- The webhook deliveries and scheduled times that have had their run.
  CREATE TABLE deliveries (hook TEXT, name TEXT, run TEXT, at INTEGER NOT NULL, PRIMARY KEY (hook, name)) WITHOUT ROWID;
  CREATE INDEX deliveries_by_age ON deliveries (at);
  `,
];
