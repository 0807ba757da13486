import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Key, ShellTask } from "@lanebook/engine";
import { guardTree } from "../processes/guardian.ts";
import { endTrees, findMembers, type Member, newMark, type ProcessTree } from "../processes/trees.ts";
import { CELL_COMMAND } from "./bash.ts";

export interface Leftover {
  key: Key;
  command: string;
}

/**
 * Shells that end together, and all that they start: those of a run, or of one detached cell. Each has the family's
 * mark in its environment, with a value of its own, its turn.
 */
export class Family {
  readonly mark = newMark();
  /** For the pipes and scripts of its shells. The dot keeps it out of a cell's `rm -rf /tmp/*`. */
  readonly folder = mkdtempSync(join(tmpdir(), ".lanebook-"));
  /** Leaders of process groups and sessions, which tie to us the processes that have dropped the mark. */
  #leaders = new Map<number, string | undefined>();
  #cells = new Map<string, Leftover>();
  /** The latest turn in each session. */
  #latest = new Map<number, string>();
  #seats = 0;
  #owned = true;
  #closers = new Set<() => void>();
  /** Guarding starts with the first leader, before it is given any work. */
  #release = () => {};

  get #tree(): ProcessTree {
    return { mark: this.mark, leaders: [...this.#leaders.keys()] };
  }

  /** A name for a launcher or a terminal. `close` is called with the family's own. */
  addSeat(close: () => void = () => {}): { name: string; prefix: string } {
    this.#closers.add(close);
    const name = String(++this.#seats);
    return { name, prefix: join(this.folder, name) };
  }

  addCell(turn: string, { key, code }: ShellTask, session = 0): void {
    this.#latest.set(session, turn);
    this.#cells.set(turn, { key, command: /^[ \t]*([^#\s].*)/m.exec(code)?.[1] ?? "" });
  }

  addLeader(pid: number, turn?: string): void {
    this.#leaders.set(pid, turn);
    if (this.#owned) this.#guard(this.#tree);
  }

  #guard(tree: ProcessTree): void {
    const release = guardTree({ ...tree, folder: this.folder });
    this.#release();
    this.#release = release;
  }

  /** Its processes are ours no longer, even if we die. */
  disown(): void {
    this.#cells.clear();
    this.#owned = false;
    this.#guard({});
  }

  /** Ends what one cell started. `root` is its shell or its launcher, if that is still alive. */
  async endTurn(turn: string, root: number | undefined): Promise<void> {
    const leaders = [...this.#leaders].flatMap(([pid, owner]) => (owner === turn ? pid : []));
    await endTrees([{ pid: root, leaders, mark: this.mark, turn }]);
  }

  /** The processes of cells that still run, each named once with all its children. */
  leftovers(): Leftover[] {
    if (this.#cells.size === 0) return [];
    const cellOf = (member: Member) =>
      this.#cells.get(
        member.variable(this.mark) ?? this.#leaders.get(member.group) ?? this.#latest.get(member.session) ?? "",
      );
    // Launchers and waiting shells have marks that are no cell's. Their marks cannot be read while they start or exit.
    const isOurs = (command: string) => !command || command.includes(CELL_COMMAND) || command.includes(this.folder);
    const members = (findMembers([this.#tree])[0] ?? []).filter((member) =>
      member.variable(this.mark) === undefined ? !isOurs(member.command()) : cellOf(member),
    );
    const name = (member: Member, cell: Leftover): Leftover[] => {
      const command = member.command();
      if (command && !command.includes(CELL_COMMAND)) return [{ key: cell.key, command }];
      // A cell's own bash is known by what it is running.
      const children = members.filter(({ parent }) => parent === member.pid);
      return children.length > 0 ? children.flatMap((child) => name(child, cell)) : [cell];
    };
    const pids = new Set(members.map(({ pid }) => pid));
    const roots = members.filter(({ parent }) => !pids.has(parent));
    return roots.flatMap((root) => name(root, cellOf(root) ?? { key: "", command: "" }));
  }

  async close(): Promise<Leftover[]> {
    const leftovers = this.leftovers();
    if (leftovers.length > 0) await endTrees([this.#tree]);
    for (const close of this.#closers) close();
    // A launcher that has only just started may still be making its pipes.
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3, retryDelay: 2 });
    this.#owned = false;
    this.#release();
    return leftovers;
  }
}
