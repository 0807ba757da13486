import { appendFileSync, existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import manifest from "../../../../package.json" with { type: "json" };
import { statOf } from "../project/root.ts";
import { ensureHome } from "../store/home.ts";
import { maskFault } from "./mask.ts";

/** A bug in Lanebook itself. A cell that fails is not one: that belongs to its run. */
export interface Fault {
  at: string;
  source: "kernel" | "cli" | "browser";
  /** The request, command or page. */
  during: string;
  /** The message, then the stack. */
  detail: string;
  /** Of Lanebook, Node and the system. */
  versions: string;
}

export interface RepeatedFault extends Fault {
  times: number;
}

export interface Occurrence extends Pick<Fault, "source" | "during"> {
  error: unknown;
  /** Its `.env` holds more to mask. */
  project?: string;
}

const ROTATE_AT_BYTES = 512 * 1024;
const LONGEST_DETAIL = 16_000;
const LONGEST_DURING = 300;

export function faultLog(home: string): string {
  return join(home, "errors.log");
}

/** The newest first. */
function generations(home: string): [string, string, string] {
  return [faultLog(home), `${faultLog(home)}.1`, `${faultLog(home)}.2`];
}

/** False if the log cannot be written. It never throws, since that would hide the fault. */
export function recordFault(home: string, { source, during, error, project }: Occurrence): boolean {
  try {
    const detail = typeof error === "string" ? error : inspect(error, { maxStringLength: null });
    const fault: Fault = {
      at: new Date().toISOString(),
      source,
      // Cut after masking, so that no secret is left with its end cut off.
      during: maskFault(during, project).slice(0, LONGEST_DURING),
      detail: maskFault(detail, project).slice(0, LONGEST_DETAIL),
      versions: `Lanebook ${manifest.version}, Node ${process.versions.node}, ${process.platform} ${process.arch}`,
    };
    const [current, older, oldest] = generations(ensureHome(home));
    if ((statOf(current)?.size ?? 0) >= ROTATE_AT_BYTES) {
      if (existsSync(older)) renameSync(older, oldest);
      renameSync(current, older);
    }
    appendFileSync(current, `${JSON.stringify(fault)}\n`, { mode: 0o600 });
    return true;
  } catch {
    return false;
  }
}

/** The latest first. A fault that came again is listed once, at its last time. */
export function readFaults(home: string, limit = 200): RepeatedFault[] {
  const lines = generations(home).flatMap((file) =>
    existsSync(file) ? readFileSync(file, "utf8").split("\n").reverse() : [],
  );
  const faults = new Map<string, RepeatedFault>();
  for (const fault of lines.flatMap(parseLine)) {
    const known = faults.get(fault.source + fault.detail);
    if (known) known.times++;
    else if (faults.size < limit) faults.set(fault.source + fault.detail, { ...fault, times: 1 });
  }
  return [...faults.values()];
}

export function clearFaults(home: string): void {
  for (const file of generations(home)) rmSync(file, { force: true });
}

/** A full disk can leave half a line. */
function parseLine(line: string): Fault[] {
  try {
    const fault = JSON.parse(line) as Fault;
    return [fault.at, fault.during, fault.detail].every((text) => typeof text === "string") ? [fault] : [];
  } catch {
    return [];
  }
}
