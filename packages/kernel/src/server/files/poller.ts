import { stampOf } from "./disk.ts";

/**
 * Notices changes to a bounded set of paths. Polling a few paths costs the same in a repository of any size and, unlike
 * the system's watchers, survives a checkout that replaces their folders and works on network and WSL mounts.
 */
export class Poller {
  readonly #stamps = new Map<string, string>();
  readonly #capacity: number;
  readonly #timer: NodeJS.Timeout;

  constructor({ capacity, everyMs }: { capacity: number; everyMs: number }, changed: (paths: string[]) => void) {
    this.#capacity = capacity;
    this.#timer = setInterval(() => {
      const paths = [...this.#stamps].flatMap(([path, known]) => {
        const stamp = stampOf(path);
        this.#stamps.set(path, stamp);
        return stamp === known ? [] : [path];
      });
      if (paths.length > 0) changed(paths);
    }, everyMs).unref();
  }

  /** Call it before reading the path. Past the capacity, the path that was asked for longest ago is dropped. */
  watch(path: string): void {
    const stamp = this.#stamps.get(path) ?? stampOf(path);
    this.#stamps.delete(path);
    this.#stamps.set(path, stamp);
    const [oldest] = this.#stamps.keys();
    if (oldest && this.#stamps.size > this.#capacity) this.#stamps.delete(oldest);
  }

  close(): void {
    clearInterval(this.#timer);
  }
}
