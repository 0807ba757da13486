import { HTTPException } from "hono/http-exception";
import type { Gate } from "../gate.ts";
import type { Kernel } from "../kernel.ts";

export interface OpenProject {
  /** Such as `http://127.0.0.1:4870`. */
  origin: string;
  gate: Gate;
  kernel: Kernel;
  close(): Promise<void>;
}

/**
 * The projects that this process serves. Each has a kernel, a port and a token of its own, so its pages reach only its
 * own files, and its runs go on whichever project is on screen.
 */
export class OpenProjects<Served extends OpenProject = OpenProject> {
  readonly #start: (project: string) => Promise<Served>;
  readonly #starting = new Map<string, Promise<Served>>();
  readonly #started: Served[] = [];
  #closing = false;

  constructor(start: (project: string) => Promise<Served>) {
    this.#start = start;
  }

  /** `project` is absolute, with links resolved. */
  async open(project: string): Promise<Served> {
    if (this.#closing) throw new HTTPException(503, { message: "The kernel is stopping" });
    const known = this.#starting.get(project);
    if (known) return known;
    const starting = this.#start(project);
    this.#starting.set(project, starting);
    try {
      this.#started.push(await starting);
    } catch (error) {
      this.#starting.delete(project);
      throw error;
    }
    return starting;
  }

  get kernels(): Kernel[] {
    return this.#started.map(({ kernel }) => kernel);
  }

  async close(): Promise<void> {
    this.#closing = true;
    await Promise.allSettled(this.#starting.values());
    await Promise.all(this.#started.map((served) => served.close()));
  }
}
