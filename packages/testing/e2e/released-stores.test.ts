import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { aiProject, cell, createProject, pipeline, REPOSITORY, shell } from "@lanebook/testing";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { version } from "../../../package.json";

const FIXTURES = join(import.meta.dirname, "fixtures");
/** A store names its projects by absolute path, so a fixture has this in place of the folder around them. */
const ROOT = "/FIXTURE";

const FILES = {
  "done.md": pipeline(
    { triggers: { webhook: true }, inputs: { who: { default: "wörld" } } },
    shell("long", "seq 14000"),
    shell("kept cache watch=none", 'echo kept >> ../starts; echo "$who"'),
    cell("each", "all over=\"['a', 'b']\"", cell("loop", "twice max=2", shell("work", 'echo "$item$iteration"'))),
  ),
  "eventful.md": pipeline(
    cell("git", "tag action=tag name=v1"),
    cell(
      "group",
      "again retry=1 retry-delay=1ms",
      shell("name", "echo part"),
      shell("flaky retry=1 retry-delay=1ms", "echo >> ../tried; test $(wc -l < ../tried) -gt 2"),
    ),
    shell("leave", "sleep 300 >/dev/null 2>&1 &"),
    cell("pipeline", 'sub src="./${name.output}.md"'),
    cell("approval", "ok", "Go on?"),
    cell("ai", "limited", "Meet a limit."),
    shell("last", 'echo "${sub.output}"; echo waiting; test -e ../mended || sleep 300'),
  ),
  "part.md": shell("inner", "echo inner >> ../starts; echo inner"),
  "failed.md": pipeline(
    cell("ai", "ask", "Say something."),
    shell("set", "echo set >> ../starts; export FROM=before"),
    shell("use", 'test -e ../mended; echo "$FROM ${ask.output}"'),
  ),
  "parked.md": pipeline(
    shell("build", "echo build >> ../starts; echo built"),
    cell("approval", "ok choices=now,later", "When?"),
    shell("ship", 'echo "${build.output} ${ok.output}"'),
  ),
};

/** What commands say of a store, which a later release must still say. */
async function testimony(project) {
  const json = async (...args) => (await project.lanebook(...args, "--json")).json;
  const ids = (await json("runs")).map(({ run }) => run);
  return {
    runs: await Promise.all(ids.map((id) => json("show", id))),
    log: (await project.lanebook("logs", ids.at(-1), "long")).stdout.length,
    spent: (await json("cost")).costUsd,
    hook: (await json("triggers"))[0].hook,
    settings: JSON.parse(readFileSync(join(project.store, "settings.json"), "utf8")),
  };
}

function dump(file) {
  const database = new Database(file, { readonly: true });
  const schema = database
    .prepare("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL AND name NOT LIKE 'sqlite%'")
    .all();
  const tables = schema
    .filter(({ type }) => type === "table")
    .map(({ name }) => [name, database.prepare(`SELECT * FROM ${name}`).raw().all()]);
  const statements = [
    ...schema.map(({ sql }) => sql),
    `PRAGMA user_version = ${database.pragma("user_version", { simple: true })}`,
    "PRAGMA journal_mode = WAL",
  ];
  database.close();
  return { statements, tables: Object.fromEntries(tables) };
}

/** Leaves a cancelled run and a partial one, which hold the events that the other pipelines do not give. */
async function runEventfully(project) {
  await project.report("run", "eventful.md");
  await project.report("approve", "last", "ok");
  project.write("../lifted", "");
  const resumed = project.start(["resume", "last"]);
  await resumed.waitFor(/last.*waiting/);
  await resumed.kill("SIGINT");
  await project.report("run", "eventful.md", "--only", "leave");
}

test.runIf(process.env.WRITE_STORE_FIXTURE)("writes the store of this release", async () => {
  const error = { status: 400, message: "You have reached your specified API usage limits." };
  const script = {
    "Say something": "Something.",
    "Meet a limit": () => (project.exists("../lifted") ? "Past it." : { error }),
  };
  await using project = await aiProject(script, FILES, { git: true });
  const statuses = [(await project.report("run", "done.md")).status];
  await runEventfully(project);
  for (const file of ["failed.md", "parked.md"]) statuses.push((await project.report("run", file)).status);
  await project.lanebook("triggers", "enable", "done.md");
  await project.lanebook("settings", "defaultModel", "haiku");
  expect(statuses).toEqual([0, 1, 3]);
  const kept = readdirSync(project.store, { recursive: true }).filter(
    (path) => /^(runs\/|settings\.json)/.test(path) && statSync(join(project.store, path)).isFile(),
  );
  const fixture = {
    project: FILES,
    files: Object.fromEntries(
      kept.map((path) => [
        path,
        { text: readFileSync(join(project.store, path), "utf8"), mtimeMs: statSync(join(project.store, path)).mtimeMs },
      ]),
    ),
    ...dump(join(project.store, "lanebook.db")),
    testimony: await testimony(project),
  };
  const declared = readFileSync(join(REPOSITORY, "packages/engine/src/run/events.ts"), "utf8");
  expect(new Set(fixture.tables.events.map((row) => JSON.parse(row.at(-1)).type))).toEqual(
    new Set(declared.match(/(?<=type: ")[a-z-]+/g)),
  );
  writeFileSync(join(FIXTURES, `store-${version}.json`), `${JSON.stringify(fixture).replaceAll(project.root, ROOT)}\n`);
});

test.each(readdirSync(FIXTURES).filter((name) => name.startsWith("store-")))(
  "%s opens whole, and its runs carry on",
  async (name) => {
    const project = createProject({}, { git: true });
    const fixture = JSON.parse(readFileSync(join(FIXTURES, name), "utf8").replaceAll(ROOT, project.root));
    for (const [path, text] of Object.entries(fixture.project)) project.write(path, text);
    for (const [path, { text, mtimeMs }] of Object.entries<any>(fixture.files)) {
      mkdirSync(dirname(join(project.store, path)), { recursive: true });
      writeFileSync(join(project.store, path), text);
      // The cache knows its files by their time, which cannot be set as exactly as it is read.
      for (const row of fixture.tables.cache)
        row[3] = row[3].replace(
          new RegExp(`(?<=${path}":"\\d+ )${mtimeMs}`),
          statSync(join(project.store, path)).mtimeMs,
        );
    }
    const database = new Database(join(project.store, "lanebook.db")).exec(fixture.statements.join(";"));
    for (const [table, rows] of Object.entries(fixture.tables)) {
      for (const row of rows) database.prepare(`INSERT INTO ${table} VALUES (${row.map(() => "?")})`).run(row);
    }
    database.close();

    expect(await testimony(project)).toMatchObject(fixture.testimony);
    const [parked, failed, , cancelled] = fixture.testimony.runs.map(({ run }) => run);
    project.write("../mended", "");
    expect((await project.report("approve", parked, "ok", "--choice", "now")).cells.ship.output).toBe("built now");
    expect((await project.report("resume", failed)).cells.use.output).toBe("before Something.");
    expect((await project.report("resume", cancelled)).cells.last.output).toBe("inner\nwaiting");
    expect(new Set(Object.values((await project.report("run", "done.md", "--stale")).statuses))).toEqual(
      new Set(["skipped"]),
    );
    expect((await project.report("run", "done.md")).cells.kept).toMatchObject({ cached: true, output: "wörld" });
    expect([project.exists("../starts"), project.exists("../tried")]).toEqual([false, false]);
  },
);
