import { accessSync, constants } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import * as z from "zod/mini";
import { findProject, statOf } from "../../project/root.ts";
import { forgetProject, readSettings, rememberProject } from "../../project/settings.ts";
import { expandHome } from "../../store/home.ts";
import { accepted } from "../errors.ts";
import type { Kernel } from "../kernel.ts";
import { jsonBody } from "../validation.ts";

const SUGGESTIONS = 50;

const named = z.object({ path: z.string() });
const isFolder = (path: string): boolean => statOf(path)?.isDirectory() ?? false;

/** The only routes that take a path outside the project. They name folders, and read no file. */
export const projectRoutes = ({ project, projects, store: { home } }: Kernel) => {
  const absolute = (typed: string): string => resolve(project, expandHome(typed));
  return new Hono()
    .get("/", (c) => {
      const read = readSettings(home);
      const recent = ("settings" in read && read.settings.recentProjects) || [];
      const open = new Map(projects.kernels.map((kernel) => [kernel.project, kernel.runs.going().length]));
      const stateOf = (path: string): "shown" | "missing" | "open" | "closed" =>
        path === project ? "shown" : !isFolder(path) ? "missing" : open.has(path) ? "open" : "closed";
      return c.json(
        [...new Set([project, ...recent, ...open.keys()])].map((path) => ({
          path,
          name: basename(path) || path,
          state: stateOf(path),
          running: open.get(path) ?? 0,
        })),
      );
    })
    .post("/suggest", jsonBody(named), async (c) => {
      const typed = c.req.valid("json").path;
      const parent = typed.slice(0, typed.lastIndexOf("/") + 1);
      const start = typed.slice(parent.length).toLowerCase();
      const names = await readdir(absolute(parent)).catch(() => []);
      const folders = names
        .filter((name) => (start ? name.toLowerCase().startsWith(start) : !name.startsWith(".")))
        .filter((name) => isFolder(join(absolute(parent), name)));
      return c.json(folders.slice(0, SUGGESTIONS).map((name) => `${parent}${name}/`));
    })
    .post("/open", jsonBody(named), async (c) => {
      const typed = c.req.valid("json").path;
      // A path copied from a terminal or a file manager often comes with quotes or a space around it.
      const folder = absolute(isFolder(absolute(typed)) ? typed : typed.trim().replace(/^(["'])(.*)\1$/, "$2"));
      refuseUnlessReadable(folder);
      const { origin, gate, kernel } = await projects.open(findProject(folder));
      await rememberProject(home, kernel.project);
      return c.json({ url: `${origin}/?token=${gate.issueTicket()}` });
    })
    .post("/forget", jsonBody(named), async (c) => {
      accepted(await forgetProject(home, c.req.valid("json").path));
      return c.json({});
    });
};

function refuseUnlessReadable(folder: string): void {
  if (!isFolder(folder)) {
    const message = statOf(folder) ? `${folder} is a file, not a folder` : `There is no folder ${folder}`;
    throw new HTTPException(400, { message });
  }
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
  } catch {
    throw new HTTPException(400, { message: `You have no permission to read ${folder}` });
  }
}
