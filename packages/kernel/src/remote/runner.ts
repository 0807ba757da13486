import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import type { Attempt, Key, Outcome, Progress, Task, Usage } from "@lanebook/engine";
import { Git } from "../git/command.ts";
import { GitFailure } from "../git/failures.ts";
import { worktreeFolder } from "../git/worktree-names.ts";
import { OutputError } from "../logs/files.ts";
import { readSettings } from "../project/settings.ts";
import { remoteFolder, type RemotePlace } from "../runners/routing.ts";
import type { AttemptContext, Runner } from "../runners/runner.ts";
import { digest } from "../runs/world.ts";
import { Affinity } from "./affinity.ts";
import { arrearsOf, NO_USAGE, owing, withArrears } from "./arrears.ts";
import { attend, type Attendance, type Ending } from "./attendance.ts";
import { type Cluster, connectCluster, isClusterError, PROTOCOL } from "./cluster.ts";
import { packState, readState, unpack } from "./files.ts";
import { bringHome, withCheckoutLock } from "./homecoming.ts";
import type { Assignment, Report } from "./messages.ts";
import { findOrigin, type Origin } from "./origin.ts";
import { digestOfWork, filesNamedIn, stringsIn } from "./parcel.ts";
import { newKeyPair } from "./sealing.ts";
import { type Ticket, Tickets } from "./tickets.ts";

/** A job that no worker has started is offered again, as that repeats nothing. */
const OFFERS = 3;
const TIDYING_MS = 10_000;

const failed = (code: string, message: string): Outcome => ({
  status: "failed",
  final: true,
  reason: { code, message },
});

/** Runs tasks on workers. It takes up the attempts that an earlier sitting of the run left with them. */
export class RemoteRunner implements Runner {
  readonly #folder: string;
  readonly #outputs: string;
  readonly #tickets: Tickets;
  readonly #affinity: Affinity;
  /** Tickets of earlier sittings that no attempt has taken up. */
  readonly #strays: Map<Key, Ticket>;
  /** Those whose outcome is on its way to the store. */
  readonly #concluded = new Map<Key, Ticket>();
  /** The workers that have a checkout of each worktree. */
  readonly #hosts = new Map<string, Set<string>>();
  readonly #tidying = new Set<Promise<unknown>>();
  #cluster: ReturnType<typeof connectCluster> | undefined;
  #origin: Promise<Origin> | undefined;

  constructor(private readonly place: RemotePlace) {
    this.#folder = remoteFolder(place);
    this.#outputs = join(place.home, "runs");
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    this.#tickets = new Tickets(this.#folder);
    this.#affinity = new Affinity(join(this.#folder, "workers"));
    this.#strays = new Map(this.#tickets.all().map((ticket) => [ticket.key, ticket]));
  }

  #connect(): ReturnType<typeof connectCluster> {
    return (this.#cluster ??= connectCluster().then((cluster) => {
      if ("problems" in cluster) this.#cluster = undefined;
      return cluster;
    }));
  }

  async run(task: Task, context: AttemptContext): Promise<Outcome> {
    if (!task.runsOn?.trim()) return failed("bad-label", "its runs-on is empty");
    if (task.kind === "shell" && (task.background || task.interactive))
      return failed("not-remote", `a worker cannot run ${task.background ? "a background" : "an interactive"} cell`);
    const cluster = await this.#connect();
    if ("problems" in cluster) {
      const [{ code = "", message = "", fix = "" } = {}] = cluster.problems;
      return { status: "failed", reason: { code, message: `${message}. ${fix}` } };
    }
    const scratch = mkdtempSync(join(this.#folder, "scratch-"));
    try {
      return await this.#attempt(cluster, task, context, scratch);
    } catch (error) {
      if (error instanceof GitFailure) return failed(error.code, error.message);
      if (error === context.signal.reason) return { status: "stopped" };
      if (!isClusterError(error) && !(error instanceof OutputError)) throw error;
      const message = `contact with its worker was lost, so it may still be running: ${error.message}`;
      if (context.signal.aborted) context.emit({ type: "warning", message });
      return { status: "interrupted", reason: { code: "contact-lost", message }, final: true };
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }

  async #attempt(cluster: Cluster, task: Task, context: AttemptContext, scratch: string): Promise<Outcome> {
    const { home, project, secrets } = this.place;
    const git = new Git({ cwd: task.worktree === undefined ? project : worktreeFolder(home, task.worktree) });
    const work = digestOfWork(task, this.#outputs, secrets);
    const pack = join(scratch, "incoming.pack");

    let ticket = this.#strays.get(task.key);
    let ending: Ending | undefined;
    let arrears: Usage | undefined;
    this.#strays.delete(task.key);
    if (ticket?.work === work && this.#isUnsettled(ticket)) {
      ticket = { ...ticket, stamps: [...ticket.stamps, task.stamp] };
      await this.#tickets.save(ticket);
      ending = await attend({ cluster, ticket, pack, ...this.#rejoin(ticket, context) });
    } else if (ticket) {
      arrears = this.#arrearsOf(ticket, (await this.#stop(cluster, ticket)).usage);
    }
    const anew = owing(context, arrears);

    let dispatch: Omit<NonNullable<Attendance["dispatch"]>, "queue" | "publicKey"> | undefined;
    for (let offers = 0; !ticket || !ending || ending.type === "unstarted"; offers++) {
      if (ticket) this.#discard(cluster, ticket);
      if (context.signal.aborted) return { status: "stopped" };
      if (offers === OFFERS && ending?.type === "unstarted")
        return { status: "failed", reason: { code: "not-started", message: `no worker took it: ${ending.cause}` } };
      if (offers > 0) this.#affinity.set(task);
      dispatch ??= await this.#parcel(git.with({ signal: context.signal }), task, context, scratch);
      const { publicKey, privateKey } = newKeyPair();
      const job = `${task.stamp}-${randomUUID().slice(0, 8)}`;
      await this.#tickets.save((ticket = { job, key: task.key, stamps: [task.stamp], work, privateKey, arrears }));
      const worker = this.#affinity.workerFor(task);
      const queue = worker === undefined ? { label: dispatch.label } : { worker };
      ending = await attend({ cluster, ticket, context: anew, pack, dispatch: { ...dispatch, queue, publicKey } });
    }

    if (ending.type === "asking") {
      this.#strays.set(task.key, ticket);
      const message = "it is waiting on its worker for an answer; resume the run in a terminal or the notebook";
      return { status: "parked", reason: { code: "needs-answer", message } };
    }
    this.#concluded.set(task.key, ticket);
    const { worker, name } = ending.worker;
    const isGone = ending.type === "lost" || ending.report.outcome.status === "interrupted";
    this.#affinity.set(task, isGone ? undefined : worker);
    if (task.worktree) this.#hosts.getOrInsert(task.worktree, new Set()).add(worker);
    if (ending.type === "reported") return this.#accept(git, task, ending.report, pack);
    // A retry would hide that more may have been spent than was reported.
    if (task.kind === "ai")
      context.emit({ type: "usage", usage: { ...(this.#countedOf(ticket) ?? NO_USAGE), incomplete: true } });
    const message = `its worker ${name} was lost (${ending.cause}), so its effects may or may not have happened`;
    return { status: "interrupted", reason: { code: "worker-lost", message } };
  }

  #attemptsOf({ key, stamps }: Ticket): Attempt[] {
    return this.place.attemptsOf(key).filter(({ stamp = "" }) => stamps.includes(stamp));
  }

  #countedOf(ticket: Ticket): Usage | undefined {
    return this.#attemptsOf(ticket).findLast(({ usage }) => usage)?.usage;
  }

  #arrearsOf(ticket: Ticket, spent: Usage | undefined): Usage | undefined {
    return spent && this.#isUnsettled(ticket) ? arrearsOf(spent, this.#countedOf(ticket)) : undefined;
  }

  /** No sitting has stored how it ended. */
  #isUnsettled(ticket: Ticket): boolean {
    const status = this.#attemptsOf(ticket).at(-1)?.status;
    return status === "interrupted" || status === "waiting";
  }

  /** The worker's reports come again from the first, and what they had spent is counted already. */
  #rejoin(ticket: Ticket, context: Attendance["context"]): Pick<Attendance, "context" | "onFound"> {
    const { costUsd = 0 } = this.#countedOf(ticket) ?? {};
    const emit = (told: Progress): void => {
      const progress = withArrears(told, ticket.arrears);
      if (progress.type !== "usage" || progress.usage.costUsd >= costUsd - 1e-9) context.emit(progress);
    };
    return {
      context: { ...context, emit },
      onFound: () => context.emit(this.#reattachment(ticket)),
    };
  }

  #reattachment(ticket: Ticket): Progress {
    const { costUsd = 0, guessedUsd = 0 } = this.#countedOf(ticket) ?? {};
    return { type: "reattached", stamps: ticket.stamps, spentUsd: costUsd + guessedUsd };
  }

  async #parcel(git: Git, task: Task, { ask }: AttemptContext, scratch: string) {
    const { run, project, secrets, home } = this.place;
    const read = readSettings(home);
    const origin = await (this.#origin ??= findOrigin(project, false));
    const files = await withCheckoutLock(git, () => readState(git));
    const pack = await packState(git, files, [origin.base], scratch);
    const assignment: Assignment = {
      task: task.kind === "ai" && "settings" in read ? { ...task, defaultModel: read.settings.defaultModel } : task,
      run,
      checkouts: this.#checkoutsOf(task.worktree),
      origin,
      files,
      outputs: this.#outputs,
      secrets: { declared: secrets.names(), required: this.place.requiredSecrets(task) },
      hidden: secrets.foundIn(stringsIn(task)),
      canAsk: ask !== undefined,
    };
    const send: NonNullable<Attendance["dispatch"]>["send"] = (outbox) => {
      if (pack) outbox.sendFile({ type: "pack" }, pack);
      for (const name of filesNamedIn(task, this.#outputs))
        outbox.sendFile({ type: "file", name }, join(this.#outputs, name));
      outbox.send({ type: "start", assignment });
    };
    return { label: task.runsOn ?? "", protocol: PROTOCOL, send };
  }

  #checkoutsOf(worktree: string | undefined): string {
    return digest(JSON.stringify([hostname(), this.place.project, worktree]));
  }

  async #accept(git: Git, task: Task, { outcome, hidden, changed }: Report, pack: string): Promise<Outcome> {
    for (const secret of hidden) this.place.secrets.hide(secret);
    if (changed) {
      await unpack(git, pack);
      await bringHome(git, changed.from, changed.to, task.stamp);
    }
    if (task.kind === "git" && task.action === "push" && outcome.status === "succeeded") {
      // Otherwise this repository would go on taking those commits for unpushed.
      const { branch, sha } = JSON.parse(outcome.output?.text ?? "{}") as { branch: string; sha: string };
      const { remote } = await (this.#origin ??= findOrigin(this.place.project, false));
      await git.exit(["update-ref", `refs/remotes/${remote}/${branch}`, sha]);
    }
    return outcome;
  }

  /** The task's outcome is in the store, wherever it ran. */
  async settled(task: Task): Promise<void> {
    const ticket = this.#concluded.get(task.key);
    const worktree = task.kind === "worktree" && task.action !== "open" ? task.name : undefined;
    this.#concluded.delete(task.key);
    if (ticket) this.#tickets.remove(ticket);
    const cluster = await this.#cluster;
    if (!cluster || "problems" in cluster) return;
    if (ticket) this.#closeJob(cluster, ticket);
    for (const worker of this.#hosts.get(worktree ?? "") ?? []) {
      const offer = { type: "release", protocol: PROTOCOL, checkouts: this.#checkoutsOf(worktree) } as const;
      this.#tidy(cluster, `${task.stamp}-${worker}`, (job) => job.offer({ worker }, offer));
    }
  }

  #discard(cluster: Cluster, ticket: Ticket): void {
    this.#tickets.remove(ticket);
    this.#tidy(cluster, ticket.job, (job) => job.withdraw());
    this.#closeJob(cluster, ticket);
  }

  #closeJob(cluster: Cluster, { job: id }: Ticket): void {
    this.#tidy(cluster, id, (job) => Promise.all([job.toWorker.close(), job.fromWorker.close()]));
  }

  /** What is left undone expires in Temporal by itself. */
  #tidy(cluster: Cluster, id: string, work: (job: ReturnType<Cluster["job"]>) => Promise<unknown>): void {
    const done = work(cluster.job(id, { giveUp: AbortSignal.timeout(TIDYING_MS) }))
      .catch(() => {})
      .finally(() => this.#tidying.delete(done));
    this.#tidying.add(done);
  }

  /** Resolves once the ticket's attempt no longer runs, with all that it spent. */
  async #stop(cluster: Cluster, ticket: Ticket): Promise<{ ending: Ending; usage?: Usage }> {
    let usage: Usage | undefined;
    const emit = (progress: Progress): void => {
      if (progress.type === "usage") usage = progress.usage;
    };
    const { context } = this.#rejoin(ticket, { signal: AbortSignal.abort(), write() {}, emit });
    const ending = await attend({ cluster, ticket, context });
    return { ending, usage };
  }

  /** Stops what earlier sittings left running and this one has not taken up. */
  async stopStrays(): Promise<void> {
    await Promise.all([...this.#strays.keys()].map((key) => this.stopStray(key)));
  }

  /** A finished result is kept for a resume, unless a new attempt has begun. That one must count what this returns. */
  async stopStray(key: Key): Promise<Usage | undefined> {
    const ticket = this.#strays.get(key);
    if (!ticket) return undefined;
    this.#strays.delete(key);
    const warn = (cause = ""): undefined =>
      void this.place.record({ type: "notice", key, message: `${key} may still be running on its worker: ${cause}` });
    const cluster = await this.#connect();
    if ("problems" in cluster) return warn(cluster.problems[0]?.message);
    const isLatest = this.#isUnsettled(ticket) && this.#attemptsOf(ticket).at(-1) === this.place.attemptsOf(key).at(-1);
    try {
      const { ending, usage } = await this.#stop(cluster, ticket);
      const isKept = isLatest && ending.type === "reported" && ending.report.outcome.status === "succeeded";
      if (isLatest && usage) {
        const record = (progress: Progress): void => this.place.record({ type: "attempt-progressed", key, progress });
        record(this.#reattachment(ticket));
        record({ type: "usage", usage });
      }
      if (!isKept) this.#discard(cluster, ticket);
      return isLatest ? undefined : this.#arrearsOf(ticket, usage);
    } catch (error) {
      if (!isClusterError(error)) throw error;
      return warn(error.message);
    }
  }

  async disconnect(): Promise<void> {
    const cluster = await this.#cluster;
    await Promise.all(this.#tidying);
    if (cluster && !("problems" in cluster)) await cluster.close();
  }
}
