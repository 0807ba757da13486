import { isWork, type Key, type RunState } from "@lanebook/engine";
import { refusal } from "../../project/refusal.ts";
import type { CellTerminal } from "../../runners/runner.ts";
import type { LiveRun, PreparedRun, Refusal, RunMessage } from "../../runs/requests.ts";
import { deliver } from "../../runs/start.ts";
import type { Store } from "../../store/store.ts";
import type { Kernel } from "../kernel.ts";

/** What this kernel has hold of, and which the store therefore does not tell. */
export interface Holdings {
  /** Single-cell runs that have ended, and whose processes live on until they are stopped. */
  lingering: string[];
  /** The `interactive` cells that can be typed in. */
  terminals: { run: string; key: Key }[];
}

interface Hosted {
  live: LiveRun;
  terminals: Map<Key, CellTerminal>;
  /** Never rejects. */
  ended: Promise<void>;
}

/** Told of each change. `ended`: a run has, and that should not wait for the search for what it left running. */
type OnChange = (news?: "ended") => void;

/** A cell that ends or prints within this time is never drawn as empty and running, which would make the page jump. */
const START_NEWS_MS = 50;

/** The runs that this process owns. They need no tab: whoever connects later reads them from the store. */
export class HostedRuns {
  readonly #store: Store;
  readonly #onChange: OnChange;
  readonly #fault: Kernel["fault"];
  readonly #going = new Map<string, Hosted>();
  readonly #lingering = new Set<LiveRun>();
  #closing = false;

  constructor(store: Store, onChange: OnChange, fault: Kernel["fault"]) {
    this.#fault = fault;
    this.#store = store;
    this.#onChange = onChange;
  }

  /** `keepBackground` leaves the run's background cells alive when it ends. Without `canAsk`, nobody is watching. */
  start(prepared: PreparedRun, keepBackground = false, canAsk = true): { run: string } | Refusal {
    if (this.#closing) return refusal("closing", "the kernel is stopping", "Start it again with `lanebook`.");
    const terminals = new Map<Key, CellTerminal>();
    let isUnderway = false;
    setTimeout(() => ((isUnderway = true), this.#onChange()), START_NEWS_MS).unref();
    const live = prepared.start({
      canAsk,
      keepBackground,
      onOutput: () => this.#onChange(),
      onEvent: (event) => {
        if (event.type === "cell-ended" || event.type === "attempt-failed") terminals.delete(event.key);
        if (event.type === "run-ended") this.#onChange("ended");
        else if (isUnderway) this.#onChange();
      },
      onTerminal: (key, terminal) => {
        terminals.set(key, terminal);
        this.#onChange();
      },
    });
    if ("problems" in live) return live;

    const run = live.state.id;
    const ended = live.done
      .catch((error: unknown) => this.#fault(`Run ${run}`, error))
      .then(() => {
        if (this.#going.get(run)?.live === live) this.#going.delete(run);
        if (live.lingers()) this.#lingering.add(live);
        this.#onChange();
      });
    this.#going.set(run, { live, terminals, ended });
    return { run };
  }

  /** Gets an answer or a cancel to a run, whichever process owns it. A parked one carries on here. */
  async send(run: string, message: RunMessage): Promise<{ run: string } | Refusal> {
    const live = this.#going.get(run)?.live;
    if (live && message.type === "cancel") return (live.cancel(), { run });
    if (live && message.type === "answer" && live.answer(message.question, message.answer)) return { run };
    const outcome = await deliver(this.#store, run, message);
    if ("delivered" in outcome) return { run };
    return "problems" in outcome
      ? outcome
      : this.start(outcome, this.#store.summary(run)?.selection.only !== undefined);
  }

  /** Ends what these runs left alive. */
  async release(which: (state: RunState) => boolean): Promise<void> {
    await Promise.all([...this.#lingering].filter(({ state }) => which(state)).map((live) => live.release()));
    this.#onChange();
  }

  terminal(run: string, key: Key): CellTerminal | undefined {
    return this.#going.get(run)?.terminals.get(key);
  }

  holdings(): Holdings {
    for (const live of this.#lingering) if (!live.lingers()) this.#lingering.delete(live);
    return {
      lingering: [...this.#lingering].map(({ state }) => state.id),
      terminals: [...this.#going].flatMap(([run, { terminals }]) => [...terminals.keys()].map((key) => ({ run, key }))),
    };
  }

  going(): RunState[] {
    return [...this.#going.values()].map(({ live }) => live.state);
  }

  /** The runs are told at once, so a second call while they clean up stops their `on=always` cells too. */
  cancelAll(): void {
    for (const { live } of this.#going.values()) live.cancel();
  }

  async close(): Promise<void> {
    this.#closing = true;
    for (const { live } of this.#going.values()) {
      if (!onlyWaits(live.state) && !live.state.stopping) live.cancel();
      live.leave();
    }
    await Promise.all([...this.#going.values()].map(({ ended }) => ended));
    await this.release(() => true);
  }
}

/** Whether all that the run is doing is waiting for approvals, so that parking it loses nothing. */
export function onlyWaits({ questions, instances }: RunState): boolean {
  const isAtWork = [...instances.values()].some(
    ({ kind, status, attempts }) =>
      isWork({ kind }) &&
      kind !== "approval" &&
      (status === "running" || (status === "waiting" && attempts.at(-1)?.endedAt === undefined)),
  );
  return questions.size > 0 && !isAtWork;
}
