/** A process and all that it started, however far those have moved from it. */
export interface ProcessTree {
  /** The root, while it is known to be alive. */
  pid?: number;
  /** Leaders that have exited, and whose process groups or sessions may still have members. */
  leaders?: number[];
  /** An environment variable that the members inherit. It finds daemons, which keep no other tie. */
  mark?: string;
  /** Only this value of the mark counts. The root's session holds other work too, and is left alone. */
  turn?: string;
}

export interface Member {
  pid: number;
  parent: number;
  group: number;
  session: number;
  /** Tells the process from a later one with the same id. */
  started: string;
  command(): string;
  variable(name: string): string | undefined;
}

export interface TreeSearch {
  /** Every member is younger than this process. */
  ownDescendants: boolean;
  /** Without `/proc`, as on macOS, `ps` is asked. */
  hasProc?: boolean;
}

export interface TreeTools {
  /** The living members of each tree. */
  find(trees: ProcessTree[]): Member[][];
  /** Sends TERM, and KILL to whatever is left after the grace period. Resolves once all are gone. */
  end(trees: ProcessTree[], graceMs?: number): Promise<void>;
}

/** The guardian runs this function from its source text, so it may use nothing from outside its own body. */
export function createTreeTools({ ownDescendants, hasProc = process.platform === "linux" }: TreeSearch): TreeTools {
  const fs = process.getBuiltinModule("node:fs");
  const GRACE_MS = 2000;
  // A process that is stuck in the kernel, or is another user's, outlasts even KILL.
  const GIVE_UP_MS = 3000;

  function readProc(file: string): string {
    try {
      return fs.readFileSync(`/proc/${file}`, "utf8");
    } catch {
      return "";
    }
  }

  function valueIn(text: string, name: string, separator: string): string | undefined {
    const at = text.indexOf(`${separator}${name}=`);
    return at < 0 ? undefined : text.slice(at + name.length + 2).split(separator, 1)[0];
  }

  /** Ids only rise, until they wrap. Soon after our start they cannot have wrapped and passed ours again. */
  function lowestIdAfterOurs(): number {
    const latest = process.uptime() < 0.5 ? Number(readProc("loadavg").split(" ")[4]) : 0;
    return latest > process.pid ? process.pid : 1;
  }

  function listFromProc(lowest: number): Member[] {
    return fs.readdirSync("/proc").flatMap((entry) => {
      const pid = Number(entry);
      const stat = pid >= lowest ? readProc(`${pid}/stat`) : "";
      const [state, parent, group, session, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      if (!state || state === "Z") return [];
      let environment: string | undefined;
      return {
        pid,
        parent: Number(parent),
        group: Number(group),
        session: Number(session),
        started: rest[15] ?? "",
        command: () => readProc(`${pid}/cmdline`).replaceAll("\0", " ").trim(),
        variable: (name: string) => valueIn((environment ??= `\0${readProc(`${pid}/environ`)}`), name, "\0"),
      };
    });
  }

  function listFromPs(): Member[] {
    const { spawnSync } = process.getBuiltinModule("node:child_process");
    const ps = (...args: string[]) =>
      spawnSync("/bin/ps", args, { encoding: "utf8", env: {}, maxBuffer: Infinity }).stdout ?? "";
    const rows = ps("axeww", "-o", "pid=,ppid=,pgid=,state=,lstart=,command=");
    return [...rows.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(.{24})(.*)$/gm)].map(
      ([, pid = "", parent, group, started = "", text = ""]) => ({
        pid: Number(pid),
        parent: Number(parent),
        group: Number(group),
        session: Number(group),
        started,
        command: () => ps("ww", "-o", "command=", "-p", pid).trim(),
        variable: (name: string) => valueIn(text, name, " "),
      }),
    );
  }

  const list = () => (hasProc ? listFromProc(ownDescendants ? lowestIdAfterOurs() : 1) : listFromPs());

  function membersOf(tree: ProcessTree, all: Member[], known: Member[] = []): Member[] {
    // A living process with the id of a leader that has exited is a stranger.
    const ties = new Set(tree.leaders?.filter((leader) => !all.some(({ pid }) => pid === leader)));
    const starts = new Map(known.map(({ pid, started }) => [pid, started]));
    const belongs = (other: Member) => {
      if (other.pid === tree.pid || starts.get(other.pid) === other.started) return true;
      if (ties.has(other.parent) || ties.has(other.group)) return true;
      if (tree.turn === undefined && ties.has(other.session)) return true;
      const mark = tree.mark && other.variable(tree.mark);
      return mark !== undefined && (tree.turn === undefined || mark === tree.turn);
    };
    const members = new Set<Member>();
    for (let size = -1; size < members.size;) {
      size = members.size;
      for (const other of all) {
        if (members.has(other) || other.pid === process.pid || !belongs(other)) continue;
        members.add(other);
        ties.add(other.pid);
      }
    }
    return [...members];
  }

  /** A shell that saw its child die first would start to clean up, and be cut short by its own signal. */
  function parentsFirst(members: Member[]): Member[] {
    const children = Map.groupBy(members, ({ parent }) => parent);
    const pids = new Set(members.map(({ pid }) => pid));
    const ordered = members.filter(({ parent }) => !pids.has(parent));
    for (const { pid } of ordered) ordered.push(...(children.get(pid) ?? []));
    return ordered;
  }

  function send(members: Member[], signal: NodeJS.Signals): void {
    for (const { pid } of members) {
      try {
        process.kill(pid, signal);
      } catch {
        // It has just exited, or is not ours to end.
      }
    }
  }

  function find(trees: ProcessTree[], known: Member[][] = []): Member[][] {
    const all = trees.length > 0 ? list() : [];
    return trees.map((tree, index) => membersOf(tree, all, known[index]));
  }

  async function end(trees: ProcessTree[], graceMs = GRACE_MS): Promise<void> {
    let members = find(trees);
    // TERM goes out once: the commands that a clean-up handler starts get the grace period too.
    send(members.flatMap(parentsFirst), "SIGTERM");
    send(members.flat(), "SIGCONT");
    const begun = performance.now();
    for (let pause = 2; members.some((tree) => tree.length > 0); pause = Math.min(pause * 2, 50)) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      members = find(trees, members);
      const waited = performance.now() - begun;
      if (waited >= graceMs) send(members.flat(), "SIGKILL");
      if (waited >= graceMs + GIVE_UP_MS) return;
    }
  }

  return { find, end };
}

export const { find: findMembers, end: endTrees } = createTreeTools({ ownDescendants: true });

/** A new name for a tree's `mark`. Each tree has its own, so a run inside a cell keeps the outer run's too. */
export function newMark(): string {
  return `LANEBOOK_TREE_${process.pid}_${Math.random().toString(36).slice(2)}`;
}
