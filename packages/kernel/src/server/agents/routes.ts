import { join, posix } from "node:path";
import { slug } from "@lanebook/document";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import * as z from "zod/mini";
import { PROJECT_AGENTS } from "../../agents/generated.ts";
import { parseAgent } from "../../agents/parse.ts";
import { syncAgents } from "../../agents/sync.ts";
import { changing, readSnapshot, saveSnapshot } from "../files/disk.ts";
import type { Kernel } from "../kernel.ts";
import { confine } from "../paths.ts";
import { jsonBody, query } from "../validation.ts";
import { agentEntries, usesOfAgent } from "./library.ts";
import { AgentWatch } from "./watch.ts";

/** Without a `path`, it is a new agent, whose file takes its name. */
const saving = z.object({ path: z.optional(z.string()), text: z.string(), version: z.nullable(z.string()) });

const refuse = (message: string): HTTPException => new HTTPException(422, { message });

/** Reading and deleting an agent's file go through the file routes. */
export function agentRoutes(kernel: Kernel) {
  const { project } = kernel;
  let watch: AgentWatch | undefined;

  function save({ path: given, text, version }: z.infer<typeof saving>) {
    const agent = parseAgent(text);
    if ("skipped" in agent) throw refuse(`Claude Code would skip this file: ${agent.skipped}`);
    const path = posix.normalize(given ?? `${PROJECT_AGENTS}/${slug(agent.name) || "agent"}.md`);
    const file = confine(project, path);
    if (!path.startsWith(`${PROJECT_AGENTS}/`) || !path.endsWith(".md") || !file.endsWith(".md"))
      throw refuse(`${path} is not a markdown file in ${PROJECT_AGENTS}`);

    const keepsName = parseAgent(readSnapshot(file)?.text ?? "").name === agent.name;
    const twin = agentEntries(project).find((other) => other.name === agent.name && other.editable && !other.unused);
    if (twin && (given === undefined || !keepsName))
      throw refuse(`${twin.path} is an agent named ${agent.name} already`);
    const result = changing(() => saveSnapshot(file, text, version));
    if (!result.saved && given === undefined) throw refuse(`${path} already exists`);
    if (result.saved) watch?.look(join(project, path));
    return { path, ...result };
  }

  return new Hono()
    .get("/", (c) => c.json(agentEntries(project)))
    .post("/watch", (c) => {
      watch ??= new AgentWatch(kernel);
      return c.json({});
    })
    .get("/uses", query(z.object({ name: z.string() })), async (c) =>
      c.json(await usesOfAgent(project, c.req.valid("query").name)),
    )
    .post("/preview", jsonBody(z.object({ text: z.string() })), (c) => c.json(parseAgent(c.req.valid("json").text)))
    .post("/save", jsonBody(saving), (c) => c.json(save(c.req.valid("json"))))
    .get("/sync", (c) => c.json(syncAgents(project, { check: true })))
    .post("/sync", (c) => c.json(syncAgents(project)));
}
