import type { Variables } from "./exports.ts";
import type { Family } from "./family.ts";
import { fixedPart, Launcher } from "./launcher.ts";

/** After this many cells on one launcher, a second is worth its start. */
const LONG_CHAIN = 4;
const MOST_IDLE = 16;

/** The launchers of one run. */
export class LauncherPool {
  readonly family: Family;
  #base: Variables;
  #idle: Launcher[] = [];
  /** The part of each one's environment that a prelude cannot change. Nearly always it is the same for all. */
  #kinds = new Map<Launcher, string>();
  #taken = 0;

  constructor(family: Family, base: Variables) {
    this.family = family;
    this.#base = base;
  }

  #create(wanted: Variables, kind: string): Launcher {
    const launcher = new Launcher(this.family, this.#base, wanted);
    this.#kinds.set(launcher, kind);
    return launcher;
  }

  take(wanted: Variables): Launcher {
    const kind = JSON.stringify(fixedPart(wanted));
    // In a chain of cells two launchers take turns, so that one starts its next bash while the other's is working.
    if (++this.#taken === LONG_CHAIN && this.#kinds.size === 1) {
      const second = this.#create(wanted, kind);
      second.ready.then(() => this.giveBack(second)).catch(() => {});
    }
    const at = this.#idle.findIndex((launcher) => launcher.usable && this.#kinds.get(launcher) === kind);
    return (at < 0 ? undefined : this.#idle.splice(at, 1)[0]) ?? this.#create(wanted, kind);
  }

  giveBack(launcher: Launcher): void {
    launcher.keepAlive(false);
    if (launcher.usable) this.#idle.push(launcher);
    else launcher.retire();
    if (this.#idle.length > MOST_IDLE) this.#idle.shift()?.retire();
  }
}
