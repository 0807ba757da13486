import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { explainStoreFailure } from "./errors.ts";
import { isFileLocked, tryLockFile } from "./file-lock.ts";
import { ensurePrivateFolder } from "./home.ts";
import { randomName } from "./run-ids.ts";

const UNLOCKED_GRACE_MS = 60_000;

/**
 * An owner is alive for as long as it holds the lock on a file of its own. Unlike a process id, that cannot be
 * mistaken after a reboot, for a zombie, or from another container.
 */
export class Owners {
  readonly #folder: string;
  #self?: { name: string; unlock(): void };

  constructor(home: string) {
    this.#folder = join(home, "owners");
  }

  /** This process's name as an owner. */
  self(): string {
    if (this.#self) return this.#self.name;
    const name = `${process.pid}-${randomName()}`;
    try {
      const unlock = tryLockFile(join(ensurePrivateFolder(this.#folder), name));
      if (!unlock) return this.self();
      this.#self = { name, unlock };
    } catch (error) {
      throw explainStoreFailure(error, this.#folder);
    }
    process.once("exit", this.leave);
    return name;
  }

  isSelf(owner: string | null): boolean {
    return owner === this.#self?.name;
  }

  isAlive(owner: string | null): boolean {
    return owner !== null && (this.isSelf(owner) || isFileLocked(join(this.#folder, owner)));
  }

  /** Removes the files that killed owners left. A new file is spared, as its owner may be about to lock it. */
  sweep(): void {
    for (const owner of existsSync(this.#folder) ? readdirSync(this.#folder) : []) {
      const file = join(this.#folder, owner);
      const createdAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - createdAt > UNLOCKED_GRACE_MS && !this.isAlive(owner)) rmSync(file, { force: true });
    }
  }

  readonly leave = (): void => {
    if (!this.#self) return;
    process.off("exit", this.leave);
    rmSync(join(this.#folder, this.#self.name), { force: true });
    this.#self.unlock();
    this.#self = undefined;
  };
}
