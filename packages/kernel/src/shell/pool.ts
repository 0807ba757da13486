import { isFixedAtStart, isLeftOut } from "./environment.ts";
import type { Variables } from "./exports.ts";
import { Launcher } from "./launcher.ts";

const fixedPart = (variables: Variables) => [...variables].filter(([name]) => isFixedAtStart(name));

/** The launchers of one run. */
export class LauncherPool {
  readonly all = new Set<Launcher>();
  #base: Variables;
  /** By the part of their environment that a prelude cannot change. Nearly always there is one kind. */
  #idle = new Map<string, Launcher[]>();
  #kinds = new WeakMap<Launcher, Launcher[]>();

  constructor(base: Variables) {
    this.#base = base;
  }

  /** A launcher that no other cell has used or will use. */
  create(wanted: Variables): Launcher {
    const inherited = [...this.#base].filter(([name]) => !isFixedAtStart(name) && !isLeftOut(name));
    const launcher = new Launcher(new Map([...inherited, ...fixedPart(wanted)]));
    this.all.add(launcher);
    return launcher;
  }

  take(wanted: Variables): Launcher {
    const kind = JSON.stringify(fixedPart(wanted));
    const idle = this.#idle.get(kind) ?? [];
    this.#idle.set(kind, idle);
    const add = () => {
      const launcher = this.create(wanted);
      this.#kinds.set(launcher, idle);
      return launcher;
    };
    while (idle[0]?.usable === false) idle.shift();
    const launcher = idle.shift() ?? add();
    // In a chain of cells two launchers take turns, so that one starts its next bash while the other's is working.
    if (launcher.turn === 3 && this.all.size === 1) {
      const second = add();
      second.ready.then(() => idle.push(second)).catch(() => {});
    }
    return launcher;
  }

  giveBack(launcher: Launcher): void {
    launcher.keepAlive(false);
    const idle = this.#kinds.get(launcher);
    if (launcher.usable && idle) idle.push(launcher);
    else launcher.retire();
  }
}
