// For tests and benchmarks: writes runs to a store as the driver does, without running anything.
import { foldEvent } from "@lanebook/engine";
import type { EventBody, InstanceInfo, Key, Result, RunSettings, RunState, RunStatus } from "@lanebook/engine";
import type { Store } from "../store.ts";

interface Start {
  id?: string;
  project?: string;
  path?: string;
  at?: number;
  settings?: Partial<RunSettings>;
}

export function startRun(store: Store, start: Start = {}): RecordedRun {
  return new RecordedRun(store, start);
}

/** Its events are 10 ms apart. */
class RecordedRun {
  readonly id: string;
  readonly state: RunState;

  constructor(
    readonly store: Store,
    { id = store.newRunId(), project = "/p", path = `${project}/x.md`, at = Date.now(), settings }: Start,
  ) {
    const started = {
      type: "run-started",
      header: { id, project, path, name: "x" },
      sources: { [path]: "source" },
      settings: { inputs: {}, variables: {}, selection: {}, origin: "cli", ...settings },
      seq: 1,
      at,
    } as const;
    this.id = id;
    this.state = foldEvent(undefined, started);
    store.append(this.state, [started]);
  }

  add(body: EventBody): this {
    const event = { ...body, seq: this.state.seq + 1, at: this.state.updatedAt + 10 };
    this.store.append(foldEvent(this.state, event), [event]);
    return this;
  }

  list(key: Key, kind: InstanceInfo["kind"] = "shell"): this {
    if (this.state.instances.has(key)) return this;
    return this.add({ type: "cells-added", cells: [{ key, id: key, kind, position: this.state.instances.size }] });
  }

  start(key: Key, kind?: InstanceInfo["kind"]): this {
    return this.list(key, kind).add({ type: "attempt-started", key, stamp: this.result(key).stamp });
  }

  use(key: Key, costUsd: number, incomplete?: boolean): this {
    const models = { opus: { costUsd, inputTokens: 20, outputTokens: 5, cacheReadTokens: 0, cacheWriteTokens: 0 } };
    const usage = { costUsd, incomplete, models };
    return this.add({ type: "attempt-progressed", key, progress: { type: "usage", usage } });
  }

  result(key: Key): Result {
    const stamp = `${this.id}/1.${this.state.instances.get(key)?.position}`;
    return { status: "succeeded", stamp, log: stamp, basis: { definition: key }, output: { text: key } };
  }

  finish(key: Key, result?: Partial<Result>): this {
    return this.add({ type: "cell-ended", key, status: "succeeded", result: { ...this.result(key), ...result } });
  }

  succeed(key: Key, result?: Partial<Result>): this {
    return this.start(key).finish(key, result);
  }

  end(status: Exclude<RunStatus, "running"> = "succeeded"): this {
    this.add({ type: "run-ended", status }).store.release(this.id);
    return this;
  }
}
