import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { formatCount } from "@lanebook/engine";
import { listAgents } from "../agents/list.ts";
import { inspectClaude, isTooOld, OLDEST_CLAUDE } from "../claude/inspect.ts";
import { StoreError } from "../store/errors.ts";
import { defaultHome } from "../store/home.ts";
import { openStore } from "../store/store.ts";

export interface SetupCheck {
  name: string;
  /** With a warning, some pipelines may not run as they should. */
  status: "ok" | "warning" | "error";
  message: string;
  fix?: string;
}

type Finding = Omit<SetupCheck, "name">;

const ok = (message: string): Finding => ({ status: "ok", message });
const warning = (message: string, fix: string): Finding => ({ status: "warning", message, fix });
const error = (message: string, fix: string): Finding => ({ status: "error", message, fix });

/** Whether this machine has what pipelines need. Nothing here calls a model. */
export async function checkSetup(project: string, home = defaultHome()): Promise<SetupCheck[]> {
  const [bash, git, claude] = await Promise.all([checkBash(), checkGit(project), checkClaude(home)]);
  const findings = {
    Node: ok(process.versions.node),
    bash,
    git,
    History: checkStore(home),
    ...claude,
    Agents: checkAgents(project),
  };
  return Object.entries(findings).map(([name, finding]) => ({ name, ...finding }));
}

async function outputOf(program: string, args: string[], cwd?: string): Promise<string | undefined> {
  return promisify(execFile)(program, args, { cwd }).then(
    ({ stdout }) => stdout,
    () => undefined,
  );
}

const versionOf = async (program: string) => (await outputOf(program, ["--version"]))?.match(/\d+(\.\d+)+/)?.[0];

async function checkBash(): Promise<Finding> {
  const version = await versionOf("bash");
  return version ? ok(version) : error("not on PATH", "Install bash: shell cells run in it.");
}

async function checkGit(project: string): Promise<Finding> {
  const [version, author] = await Promise.all([
    versionOf("git"),
    outputOf("git", ["var", "GIT_AUTHOR_IDENT"], project),
  ]);
  if (!version) return warning("not on PATH", "Install git: git cells and worktrees need it.");
  if (author) return ok(version);
  return warning(`${version}, with no author for commits`, "Set user.name and user.email with `git config --global`.");
}

function checkStore(home: string): Finding {
  try {
    openStore(home).close();
    return ok(home);
  } catch (fault) {
    if (fault instanceof StoreError) return error(fault.message, fault.fix);
    throw fault;
  }
}

async function checkClaude(home: string): Promise<Record<string, Finding>> {
  const claude = await inspectClaude(home);
  const only = (finding: Finding) => ({ "Claude Code": finding });
  if ("problems" in claude) {
    const all = (field: "message" | "fix") => claude.problems.map((problem) => problem[field]).join(" ");
    return only(error(all("message"), all("fix")));
  }
  const { executable, version, loggedIn, authMethod } = claude;
  if (!version) return only(error(`${executable} does not answer as Claude Code`, "Point LANEBOOK_CLAUDE at the CLI."));
  if (isTooOld(version)) return only(error(`${version} is older than ${OLDEST_CLAUDE}`, "Run `claude update`."));
  const fix = "Run `claude auth login`, or set ANTHROPIC_API_KEY.";
  const Login = loggedIn
    ? ok(`${authMethod?.replaceAll("_", " ")} (present; only a paid request can tell that it is valid)`)
    : loggedIn === false
      ? error("Claude Code is not logged in", fix)
      : warning("Claude Code did not say whether it is logged in", fix);
  return { ...only(ok(`${version} at ${executable}`)), Login };
}

function checkAgents(project: string): Finding {
  const { agents, skipped } = listAgents(project);
  const count = formatCount(agents.length, "agent");
  if (skipped.length === 0) return ok(count);
  return warning(
    `${count}, and ${formatCount(skipped.length, "file")} that Claude Code skips`,
    "`lanebook agents` says why.",
  );
}
