import { Cron } from "croner";
import { type Enablement, enablementsOf } from "../../triggers/records.ts";
import { readTriggers } from "../../triggers/standing.ts";
import type { Kernel } from "../kernel.ts";
import { fire, type Fired } from "./fire.ts";

const REFRESH_MS = 1000;

function overlap({ store }: Kernel, path: string): string | undefined {
  const [running] = store.listRuns({ path, status: "running", limit: 1 }).runs;
  const parked = store.listRuns({ path, status: "waiting" }).runs.find(({ origin }) => origin === "schedule");
  if (running) return `run ${running.id} was still going`;
  return parked && `run ${parked.id} was still waiting`;
}

/** Passes the time that was due, on which kernels agree however late each one wakes. */
export function whenDue(
  schedule: string,
  act: (due: Date | null) => Promise<void>,
  onError: (error: unknown) => void,
): Cron {
  const job: Cron = new Cron(schedule, { catch: onError }, () => {
    const current = due;
    due = job.nextRun();
    return act(current);
  });
  let due = job.nextRun();
  return job;
}

/** Keeps a job for each enabled schedule, whichever process enables it. A time that is missed is not made up for. */
export function keepSchedules(kernel: Kernel, report: (path: string, fired: Fired | Error) => void): void {
  const jobs = new Map<string, Cron | undefined>();
  const nameOf = ({ hook, fingerprint }: Enablement): string => `${hook} ${fingerprint}`;
  const enabled = (): Enablement[] => enablementsOf(kernel.store, kernel.project);
  let closed = false;

  async function tick(name: string, due: Date | null): Promise<void> {
    const names = [`time ${due?.getTime()}`];
    const enablement = enabled().find((current) => nameOf(current) === name);
    if (!enablement) return;
    const { path } = enablement;
    report(path, await fire(kernel, enablement, { origin: "schedule", names, obstacle: () => overlap(kernel, path) }));
  }

  async function refresh(): Promise<void> {
    const wanted = new Map(enabled().map((enablement) => [nameOf(enablement), enablement]));
    for (const [name, job] of jobs) {
      if (wanted.has(name)) continue;
      job?.stop();
      jobs.delete(name);
    }
    for (const [name, { path, fingerprint }] of wanted) {
      const declared = jobs.has(name) ? undefined : await readTriggers(path);
      // A pipeline that differs now may be put back, as by switching branches, so it is looked at again.
      if (closed || jobs.has(name) || !declared || "problems" in declared || declared.fingerprint !== fingerprint)
        continue;
      const onError = (error: unknown): void => report(path, error as Error);
      const { schedule } = declared;
      jobs.set(name, schedule === undefined ? undefined : whenDue(schedule, (due) => tick(name, due), onError));
    }
  }

  const look = (): void => void refresh().catch((error: Error) => report(kernel.project, error));
  const timer = setInterval(look, REFRESH_MS);
  look();
  kernel.onClose(() => {
    closed = true;
    clearInterval(timer);
    for (const job of jobs.values()) job?.stop();
  });
}
