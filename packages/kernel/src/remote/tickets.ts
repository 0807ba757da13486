import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Key, Stamp, Usage } from "@lanebook/engine";
import writeFileAtomic from "write-file-atomic";
import { digest } from "../runs/world.ts";

/** What another process needs to find an attempt that is out with a worker. It lasts until the outcome is stored. */
export interface Ticket {
  job: string;
  key: Key;
  /** The attempt that sent it, and each that has followed it since. */
  stamps: Stamp[];
  /** A digest of the task, to tell whether it is still what the document asks for. */
  work: string;
  privateKey: string;
  /** What the attempt that this one replaced had spent and not reported. */
  arrears?: Usage;
}

export class Tickets {
  constructor(private readonly folder: string) {}

  #file(key: Key): string {
    return join(this.folder, `${digest(key)}.ticket`);
  }

  all(): Ticket[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return names
      .filter((name) => name.endsWith(".ticket"))
      .map((name) => JSON.parse(readFileSync(join(this.folder, name), "utf8")) as Ticket);
  }

  async save(ticket: Ticket): Promise<void> {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    await writeFileAtomic(this.#file(ticket.key), JSON.stringify(ticket), { mode: 0o600 });
  }

  remove({ key }: Ticket): void {
    rmSync(this.#file(key), { force: true });
  }
}
