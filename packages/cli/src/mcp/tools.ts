import { stripVTControlCharacters } from "node:util";
import { parsePipeline } from "@lanebook/document";
import {
  checkPipeline,
  deliver,
  logSize,
  prepareResume,
  prepareRun,
  readDocument,
  readLogRange,
} from "@lanebook/kernel";
import type { CallToolResult, McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import { isRefusal, refuse } from "../command.ts";
import { reportProblem } from "../output/problems.ts";
import { catalogueOf } from "../running/catalogue.ts";
import { instancesNamed, unknownCell } from "../running/lookup.ts";
import { reportSummary } from "../running/run-table.ts";
import type { Session } from "./session.ts";

const LOG_BYTES = 20_000;
const READS = { readOnlyHint: true };

const pipeline = z.string().describe("A pipeline's name, or its path in the project");
const run = z.string().describe('A run id, or "last"');
const seconds = z.number().min(0).max(86_400);
const waitSeconds = seconds
  .optional()
  .describe("Answer after this long even if the run is still going. By default, waits for its end");

function answer(value: unknown): CallToolResult {
  const shown = isRefusal(value) ? { problems: value.problems.map(reportProblem) } : value;
  return { content: [{ type: "text", text: JSON.stringify(shown) }], isError: isRefusal(value) };
}

/**
 * None of them answers an approval, gives one in advance, stubs a cell, or changes a variable or a budget. An unknown
 * argument is refused, since a `dryRun` that was ignored would start a real run.
 */
export function registerTools(server: McpServer, session: Session): void {
  const { store, project } = session;

  server.registerTool(
    "list_pipelines",
    { description: "List this project's pipelines, with their inputs and last run.", annotations: READS },
    async () => answer(await catalogueOf(store, project)),
  );

  server.registerTool(
    "check_pipeline",
    {
      description:
        "Check a pipeline without running it. Gives its problems with positions and fixes, its inputs and its cells.",
      inputSchema: z.strictObject({ pipeline }),
      annotations: READS,
    },
    async (args) => {
      const found = session.pipeline(args.pipeline);
      if (isRefusal(found)) return answer(found);
      const read = readDocument(found.path);
      if (isRefusal(read)) return answer(read);
      const { frontmatter, byId } = parsePipeline(read.source);
      return answer({
        diagnostics: (await checkPipeline(found.path, read.source)).map(reportProblem),
        inputs: [...frontmatter.inputs].map(([name, input]) => ({ name, ...input, span: undefined })),
        cells: [...byId.values()].map(({ id, kind, title, parent }) => ({ id, kind, title, parent })),
      });
    },
  );

  server.registerTool(
    "run_pipeline",
    {
      description:
        "Run a pipeline. Its cells may run commands, change files and spend money. At an approval it parks, for a person to answer.",
      inputSchema: z.strictObject({
        pipeline,
        inputs: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional(),
        to: z.string().optional().describe("Stop after this cell"),
        dry_run: z.boolean().optional().describe("Only tell what would run, and its estimate"),
        wait_seconds: waitSeconds,
      }),
    },
    async (args, { mcpReq: { signal } }) => {
      const found = session.pipeline(args.pipeline);
      if (isRefusal(found)) return answer(found);
      const inputs = Object.fromEntries(
        Object.entries(args.inputs ?? {}).map(([name, value]) => [name, String(value)]),
      );
      const prepared = await prepareRun(store, {
        ...found,
        settings: { inputs, variables: {}, selection: { to: args.to }, origin: "mcp" },
        takeChanges: args.dry_run,
      });
      if (!args.dry_run || isRefusal(prepared))
        return answer(await session.carryOut(prepared, args.wait_seconds, signal));
      return answer({
        estimate: prepared.estimate(),
        cells: prepared.plan().cells.map(({ key, kind, action, reason }) => ({ key, kind, action, reason })),
      });
    },
  );

  server.registerTool(
    "resume_run",
    {
      description: "Carry on a run that failed or was cut short. Finished cells are kept.",
      inputSchema: z.strictObject({ run, wait_seconds: waitSeconds }),
    },
    async (args, { mcpReq: { signal } }) => {
      const found = session.run(args.run);
      return answer(
        isRefusal(found)
          ? found
          : await session.carryOut(await prepareResume(store, { run: found.id }), args.wait_seconds, signal),
      );
    },
  );

  server.registerTool(
    "cancel_run",
    { description: "Cancel a run. Its clean-up cells still run.", inputSchema: z.strictObject({ run }) },
    async (args, { mcpReq: { signal } }) => {
      const found = session.run(args.run);
      if (isRefusal(found)) return answer(found);
      const sent = await deliver(store, found.id, { type: "cancel" });
      return answer("delivered" in sent ? await session.watch(found, 30, signal) : await session.carryOut(sent, 30));
    },
  );

  server.registerTool(
    "list_runs",
    {
      description: "List the latest runs, newest first.",
      inputSchema: z.strictObject({ pipeline: pipeline.optional(), limit: z.int().min(1).max(100).default(10) }),
      annotations: READS,
    },
    (args) => {
      const found = args.pipeline === undefined ? undefined : session.pipeline(args.pipeline);
      return answer(
        isRefusal(found)
          ? found
          : store.listRuns({ project, path: found?.path, limit: args.limit }).runs.map(reportSummary),
      );
    },
  );

  server.registerTool(
    "get_run",
    {
      description: "The status, cost and output of each cell of a run.",
      inputSchema: z.strictObject({ run, wait_seconds: seconds.default(0).describe("Wait this long for it to end") }),
      annotations: READS,
    },
    async (args, { mcpReq: { signal } }) => {
      const found = session.run(args.run);
      return answer(isRefusal(found) ? found : await session.watch(found, args.wait_seconds, signal));
    },
  );

  server.registerTool(
    "get_log",
    {
      description: `Up to ${LOG_BYTES} bytes of a cell's log: its end, unless an offset is given.`,
      inputSchema: z.strictObject({
        run,
        cell: z.string().describe("The cell's key"),
        offset: z.int().min(0).optional(),
      }),
      annotations: READS,
    },
    (args) => {
      const found = session.run(args.run);
      if (isRefusal(found)) return answer(found);
      const instance = instancesNamed(found, args.cell).at(-1);
      if (!instance) return answer(unknownCell(found, args.cell));
      const stamp = instance.attempts.at(-1)?.stamp ?? instance.result?.log;
      if (stamp === undefined)
        return answer(
          refuse("no-log", `${instance.key} has no log`, "Only a cell that ran a command or a prompt has one."),
        );
      const bytes = logSize(store.home, stamp);
      const offset = args.offset ?? Math.max(0, bytes - LOG_BYTES);
      const text = stripVTControlCharacters(readLogRange(store.home, stamp, offset, offset + LOG_BYTES).toString());
      return answer({ cell: instance.key, bytes, offset, text });
    },
  );
}
