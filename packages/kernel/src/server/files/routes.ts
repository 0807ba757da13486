import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { Readable } from "node:stream";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { getMimeType } from "hono/utils/mime";
import * as z from "zod/mini";
import { syncAfterChange } from "../../agents/sync.ts";
import { MARKDOWN_EXTENSION } from "../../project/find.ts";
import type { Kernel } from "../kernel.ts";
import { confine } from "../paths.ts";
import { jsonBody, query } from "../validation.ts";
import { brokenBy, callsAround } from "./calls.ts";
import { Catalogue } from "./catalogue.ts";
import { changing, readSnapshot, saveSnapshot, type Snapshot } from "./disk.ts";
import { storeImage } from "./images.ts";
import { Poller } from "./poller.ts";

const path = z.string();
/** The project that the tab was opened on. Another project's kernel may have taken the port since. */
const project = z.optional(z.string());

export function fileRoutes(kernel: Kernel) {
  const catalogue = new Catalogue(kernel);
  const changed = () => {
    kernel.events.publish("files-changed", null);
    catalogue.mayHaveChanged();
  };
  const openFiles = new Poller({ capacity: 100, everyMs: 200 }, changed);
  kernel.onClose(() => openFiles.close());

  /** The file that a path leads to. Only markdown is served, so that a link cannot expose `.env`. */
  function documentAt(given: { path: string; project?: string }): string {
    if (given.project !== undefined && given.project !== kernel.project) {
      throw new HTTPException(409, { message: `This address now serves another project, ${kernel.project}` });
    }
    const file = confine(kernel.project, given.path);
    if (MARKDOWN_EXTENSION.test(given.path) && MARKDOWN_EXTENSION.test(file)) return file;
    throw new HTTPException(400, { message: `${given.path} is not a markdown file` });
  }

  /** The name itself, which may be a link: that is what moves or goes, and never its target. */
  function entryAt(path: string): string {
    documentAt({ path });
    return join(confine(kernel.project, dirname(path)), basename(path));
  }

  function readWatched(given: { path: string; project?: string }): Snapshot | null {
    const file = documentAt(given);
    openFiles.watch(join(kernel.project, given.path));
    return readSnapshot(file);
  }

  return new Hono()
    .get("/", async (c) => c.json(await catalogue.list()))
    .get("/read", query(z.object({ path, project })), (c) =>
      c.json({ project: kernel.project, onDisk: readWatched(c.req.valid("query")) }),
    )
    .get("/changed", query(z.object({ path, project, since: z.string() })), (c) => {
      const given = c.req.valid("query");
      const onDisk = readWatched(given);
      return c.json(onDisk?.version === given.since ? { changed: false as const } : { changed: true as const, onDisk });
    })
    .post("/save", jsonBody(z.object({ path, project, text: z.string(), version: z.nullable(z.string()) })), (c) => {
      const given = c.req.valid("json");
      const result = changing(() => saveSnapshot(documentAt(given), given.text, given.version));
      if (result.saved) syncAfterChange(kernel.project, [given.path]);
      return c.json(result);
    })
    .post("/rename", jsonBody(z.object({ from: path, to: path })), async (c) => {
      const move = c.req.valid("json");
      const [from, to] = [entryAt(move.from), entryAt(move.to)];
      const calls = await callsAround(kernel.project, from);
      // A run goes on writing its results under the path that it started with.
      if (kernel.store.listRuns({ path: from, status: "running", limit: 1 }).runs.length > 0) {
        throw new HTTPException(409, { message: "It is running. Stop it, or rename it once the run has ended" });
      }
      const taken = fs.lstatSync(to, { throwIfNoEntry: false });
      // Where the disk ignores case, a change of case finds the file itself.
      const onlyCase = from.toLowerCase() === to.toLowerCase() && taken?.ino === fs.lstatSync(from).ino;
      if (taken && !onlyCase) throw new HTTPException(409, { message: `${move.to} already exists` });
      changing(() => {
        fs.lstatSync(from);
        fs.mkdirSync(dirname(to), { recursive: true });
        fs.renameSync(from, to);
      });
      syncAfterChange(kernel.project, [move.from, move.to]);
      // A link's history is its target's, which has not moved.
      if (!fs.lstatSync(to).isSymbolicLink()) kernel.store.movePipeline(from, to);
      kernel.events.publish("file-moved", move);
      return c.json({ ...move, broken: brokenBy(kernel.project, calls, from, to) });
    })
    .post("/delete", jsonBody(z.object({ path })), (c) => {
      const given = c.req.valid("json");
      const deleted = readSnapshot(documentAt(given));
      changing(() => fs.unlinkSync(entryAt(given.path)));
      syncAfterChange(kernel.project, [given.path]);
      return c.json({ deleted });
    })
    .post("/image", query(z.object({ path, project, name: z.string() })), async (c) => {
      const given = c.req.valid("query");
      const bytes = Buffer.from(await c.req.arrayBuffer());
      documentAt(given);
      return c.json({
        name: changing(() => storeImage(confine(kernel.project, dirname(given.path)), given.name, bytes)),
      });
    })
    .get("/image", query(z.object({ path })), (c) => {
      const given = c.req.valid("query");
      const file = confine(kernel.project, given.path);
      const type = getMimeType(file.toLowerCase());
      if (!type?.startsWith("image/") || !fs.statSync(file, { throwIfNoEntry: false })?.isFile()) {
        throw new HTTPException(404, { message: `There is no image ${given.path}` });
      }
      return c.body(Readable.toWeb(fs.createReadStream(file)) as ReadableStream, 200, { "Content-Type": type });
    });
}
