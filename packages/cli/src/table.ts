import type { CommandSpec, Flag } from "./command.ts";
import { age, assignments, dollars, JSON_FLAG, repeated, wholeNumber } from "./flags.ts";

const VALUE_FLAGS: Flag[] = [
  { flag: "--input <name=value>", help: "give an input; may repeat", parse: assignments },
  { flag: "--var <name=value>", help: "override a variable; may repeat", parse: assignments },
];
const RUNNING_FLAGS: Flag[] = [
  { flag: "--approve <id[=choice]>", help: "answer an approval in advance; may repeat", parse: repeated },
  { flag: "--budget <usd>", help: "the most that the whole run may spend", parse: dollars },
  { flag: "--concurrency <n>", help: "how many cells may work at once", parse: wholeNumber(1) },
  { flag: "--dry-run", help: "show what would run, and its estimate, and run nothing" },
];
const NOTE_FLAG: Flag = { flag: "--note <text>", help: "a comment, which later cells read as ${id.note}" };
const ALL_PROJECTS_FLAG: Flag = { flag: "--all", help: "every project, not only this one" };
const FORMAT_FLAG: Flag = { flag: "--format <format>", help: "svg by default", choices: ["svg", "mermaid", "json"] };
const VIEW_FLAG: Flag = { flag: "--view <view>", help: "how the SVG is laid out", choices: ["flow", "timeline"] };
const OUT_FLAG: Flag = { flag: "--out <file>", help: "write to this file instead of stdout" };
const PORT_FLAG: Flag = {
  flag: "--port <n>",
  help: "the port to listen on; 0 picks a free one",
  parse: wholeNumber(0, 65535),
};
const SERVING_FLAGS: Flag[] = [PORT_FLAG, { flag: "--no-browser", help: "only print the address" }];

/** Every command, in the order of the help. Each loads its code only when it runs. */
export const COMMANDS: CommandSpec[] = [
  {
    usage: "open [path]",
    help: "open the notebook on a pipeline or a folder (the default command)",
    isDefault: true,
    flags: SERVING_FLAGS,
    load: async () => (await import("./commands/open.ts")).open,
  },
  {
    usage: "run <file>",
    help: "run a pipeline, given by its path or its name",
    flags: [
      ...VALUE_FLAGS,
      { flag: "--only <id>", help: "run this cell alone; may repeat", parse: repeated, conflicts: ["from", "to"] },
      { flag: "--from <id>", help: "run this cell and all that follows from it" },
      { flag: "--to <id>", help: "run this cell and all that it needs" },
      { flag: "--stale", help: "run only what is stale or has no result" },
      ...RUNNING_FLAGS,
      { flag: "--no-cache", help: "run cached cells anyway" },
      { flag: "--stubs <file>", help: "a YAML file of outputs that stand in for cells" },
      { flag: "--replay <run>", help: "take AI answers from an earlier run" },
      JSON_FLAG,
    ],
    load: async () => (await import("./commands/run.ts")).run,
  },
  {
    usage: "resume <run>",
    help: "carry on with a run, keeping its finished work",
    flags: [
      ...VALUE_FLAGS,
      ...RUNNING_FLAGS,
      { flag: "--branch <name>", help: "carry on although the project has been switched to this branch" },
      JSON_FLAG,
    ],
    load: async () => (await import("./commands/resume.ts")).resume,
  },
  {
    usage: "approve <run> <id>",
    help: "say yes to an approval that waits",
    flags: [{ flag: "--choice <choice>", help: "one of the approval's choices" }, NOTE_FLAG, JSON_FLAG],
    load: async () => (await import("./commands/answer.ts")).approve,
  },
  {
    usage: "reject <run> <id>",
    help: "say no to an approval that waits",
    flags: [{ flag: "--revise", help: "ask for another round instead; needs --note" }, NOTE_FLAG, JSON_FLAG],
    load: async () => (await import("./commands/answer.ts")).reject,
  },
  {
    usage: "cancel <run>",
    help: "stop a run, from any process",
    flags: [JSON_FLAG],
    load: async () => (await import("./commands/cancel.ts")).cancel,
  },
  {
    usage: "check [files...]",
    help: "find the mistakes in pipelines: these, or all of the project's",
    flags: [JSON_FLAG],
    load: async () => (await import("./commands/check.ts")).check,
  },
  {
    usage: "list",
    help: "list the project's pipelines",
    flags: [JSON_FLAG],
    load: async () => (await import("./commands/list.ts")).list,
  },
  {
    usage: "runs [file]",
    help: "list the runs of the project or of one pipeline, newest first",
    flags: [
      {
        flag: "--status <status>",
        help: "only runs with this status",
        choices: ["running", "waiting", "succeeded", "failed", "over-budget", "cancelled", "interrupted"],
      },
      {
        flag: "--origin <origin>",
        help: "only runs started so",
        choices: ["cli", "notebook", "schedule", "webhook", "mcp"],
      },
      { flag: "--search <text>", help: "only runs whose id starts with this, or with an input that holds it" },
      { flag: "--limit <n>", help: "how many to list", parse: wholeNumber(1), default: 20 },
      ALL_PROJECTS_FLAG,
      JSON_FLAG,
    ],
    load: async () => (await import("./commands/runs.ts")).runs,
  },
  {
    usage: "show <run>",
    help: "show what became of each cell of a run",
    flags: [JSON_FLAG],
    load: async () => (await import("./commands/show.ts")).show,
  },
  {
    usage: "compare <before> <after>",
    help: "set two runs side by side: inputs, cells and source",
    flags: [JSON_FLAG],
    load: async () => (await import("./commands/compare.ts")).compare,
  },
  {
    usage: "report <run>",
    help: "write a run as one file to share, with its outputs, swimlanes, approvals and cost",
    flags: [
      { flag: "--format <format>", help: "html, unless --out ends in .md", choices: ["html", "markdown"] },
      OUT_FLAG,
      JSON_FLAG,
    ],
    load: async () => (await import("./commands/report.ts")).report,
  },
  {
    usage: "logs <run> <id>",
    help: "write a cell's stored log",
    flags: [
      { flag: "-f, --follow", help: "keep writing until the cell ends", conflicts: ["json", "attempt"] },
      { flag: "--attempt <n>", help: "this attempt, counted from 1, instead of the last", parse: wholeNumber(1) },
      JSON_FLAG,
    ],
    load: async () => (await import("./commands/logs.ts")).logs,
  },
  {
    usage: "prune",
    help: "remove old runs and their logs; by default, those older than 30 days",
    flags: [
      { flag: "--older-than <age>", help: "such as 7d or 12h", parse: age },
      { flag: "--keep <n>", help: "keep this many of each pipeline's newest runs", parse: wholeNumber(0) },
      ALL_PROJECTS_FLAG,
      { flag: "--dry-run", help: "show what would go, and remove nothing" },
      JSON_FLAG,
    ],
    load: async () => (await import("./commands/prune.ts")).prune,
  },
  {
    usage: "cost",
    help: "show what AI cells have cost: by day, model, pipeline and cell",
    flags: [
      { flag: "--days <n>", help: "only the last days, today included", parse: wholeNumber(1, 36_500) },
      { flag: "--top <n>", help: "how many pipelines and cells to list", parse: wholeNumber(1), default: 10 },
      ALL_PROJECTS_FLAG,
      JSON_FLAG,
    ],
    load: async () => (await import("./commands/cost.ts")).cost,
  },
  {
    usage: "graph [file]",
    help: "draw a pipeline or a run as swimlanes",
    flags: [
      { flag: "--run <run>", help: "draw this run instead of a file" },
      FORMAT_FLAG,
      VIEW_FLAG,
      { flag: "--expand", help: "draw the cells of sub-pipelines, and every item of a run" },
      JSON_FLAG,
    ],
    load: async () => (await import("./commands/graph.ts")).graph,
  },
  {
    usage: "trace <transcript>",
    help: "draw a saved Claude Code session as swimlanes",
    flags: [
      FORMAT_FLAG,
      { ...VIEW_FLAG, default: "timeline" },
      JSON_FLAG,
      { flag: "--open", help: "show it in the notebook" },
      ...SERVING_FLAGS,
    ],
    load: async () => (await import("./commands/trace.ts")).trace,
  },
  {
    usage: "import <file>",
    help: "make a pipeline of an AgentFlow pipeline, a workflow template, a Runme notebook or a runbook",
    flags: [OUT_FLAG, { flag: "--force", help: "replace the file that --out names" }, JSON_FLAG],
    load: async () => (await import("./commands/import.ts")).importFile,
  },
  {
    usage: "export <file>",
    help: "write a pipeline as JSON",
    flags: [
      { flag: "--format <format>", help: "ours, or AgentFlow's", choices: ["json", "agentflow"], default: "json" },
      OUT_FLAG,
      JSON_FLAG,
    ],
    load: async () => (await import("./commands/export.ts")).exportFile,
  },
  {
    usage: "serve",
    help: "run the kernel without a browser, and fire this project's enabled triggers",
    flags: [
      PORT_FLAG,
      {
        flag: "--webhook-port <n>",
        help: "the port for webhooks; 0 picks a free one",
        parse: wholeNumber(0, 65535),
        default: 4869,
      },
      { flag: "--webhook-host <address>", help: "the address that webhooks reach", default: "127.0.0.1" },
    ],
    load: async () => (await import("./commands/serve.ts")).serve,
  },
  {
    usage: "triggers [enable|disable] [file]",
    help: "list this project's schedules and webhooks, or enable or disable a pipeline's",
    flags: [JSON_FLAG],
    load: async () => (await import("./commands/triggers.ts")).triggers,
  },
  {
    usage: "mcp",
    help: "serve this project's pipelines to an MCP client, on stdio",
    load: async () => (await import("./commands/mcp.ts")).mcp,
  },
  {
    usage: "templates [template]",
    help: "list the templates, or print one",
    flags: [JSON_FLAG],
    load: async () => (await import("./commands/templates.ts")).templates,
  },
  {
    usage: "new [name]",
    help: "create a pipeline: blank, from a template, or drafted by Claude Code",
    flags: [
      { flag: "--template <template>", help: "copy this template", conflicts: ["describe"] },
      { flag: "--describe <text>", help: "have Claude Code draft it from these words; it is not run" },
      { flag: "--budget <usd>", help: "the most that the drafting may spend; 1 by default", parse: dollars },
      JSON_FLAG,
    ],
    load: async () => (await import("./commands/new.ts")).newPipeline,
  },
  {
    usage: "sync",
    help: "write an agent file for each shared pipeline, so that Claude Code can run it",
    flags: [{ flag: "--check", help: "write nothing, and exit with 1 if a file is not up to date" }, JSON_FLAG],
    load: async () => (await import("./commands/sync.ts")).sync,
  },
  {
    usage: "worker",
    help: "run the cells that runs-on sends to a label, through Temporal",
    flags: [
      { flag: "--label <label>", help: "a label that it answers to; may repeat", parse: repeated },
      { flag: "--name <name>", help: "its name on a lane; the host's by default" },
      { flag: "--concurrency <n>", help: "how many cells it runs at once", parse: wholeNumber(1), default: 8 },
    ],
    load: async () => (await import("./commands/worker.ts")).worker,
  },
  {
    usage: "agents",
    help: "list the Claude Code agents that AI cells can run as",
    flags: [JSON_FLAG],
    load: async () => (await import("./commands/agents.ts")).agents,
  },
  {
    usage: "settings [name] [value]",
    help: "list the settings, or print or change one",
    flags: [{ flag: "--unset", help: "remove the setting" }, JSON_FLAG],
    load: async () => (await import("./commands/settings.ts")).settings,
  },
  {
    usage: "errors",
    help: "print the log of Lanebook's own faults, masked",
    flags: [{ flag: "--clear", help: "empty the log" }, JSON_FLAG],
    load: async () => (await import("./commands/errors.ts")).errors,
  },
  {
    usage: "doctor",
    help: "check that this machine has what pipelines need",
    flags: [JSON_FLAG],
    load: async () => (await import("./commands/doctor.ts")).doctor,
  },
];
