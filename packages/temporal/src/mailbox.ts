import { randomUUID } from "node:crypto";
import type { Mailbox } from "@lanebook/kernel/remote";
import { type Calls, LIFETIME } from "./calls.ts";

// Under the sizes at which the server starts to warn: 10 MB and 10,240 events.
const VOLUME_BYTES = 8_000_000;
const VOLUME_POSTS = 2000;

const BINARY = { encoding: Buffer.from("binary/plain") };

/**
 * A mailbox is a chain of workflows, its volumes, and each post is a signal in one's history. A volume's start is put
 * off for its whole life, so no code runs for it and it can be read while no worker is alive.
 */
export class HistoryMailbox implements Mailbox {
  #end = { volume: 0, posts: 0, bytes: 0 };

  constructor(
    private readonly calls: Calls,
    private readonly name: string,
  ) {}

  open(volume = 0): Promise<void> {
    return this.calls.start({
      workflowId: `${this.name}/${volume}`,
      workflowType: { name: "lanebookMailbox" },
      taskQueue: { name: "lanebook/mailboxes" },
      workflowStartDelay: LIFETIME,
      workflowExecutionTimeout: LIFETIME,
    });
  }

  async post(bytes: Buffer): Promise<void> {
    const { volume, posts, bytes: held } = this.#end;
    if (posts >= VOLUME_POSTS || held + bytes.length > VOLUME_BYTES) {
      await this.open(volume + 1);
      await this.#signal("continued");
      this.#end = { volume: volume + 1, posts: 0, bytes: 0 };
    }
    await this.#signal("post", bytes);
    this.#end.posts++;
    this.#end.bytes += bytes.length;
  }

  async #signal(signalName: string, data?: Buffer): Promise<void> {
    const request = {
      namespace: this.calls.namespace,
      workflowExecution: { workflowId: `${this.name}/${this.#end.volume}` },
      signalName,
      input: data && { payloads: [{ metadata: BINARY, data }] },
      // The server drops a repeat of a request that had got through.
      requestId: randomUUID(),
    };
    await this.calls.make((service) => service.signalWorkflowExecution(request));
  }

  async *follow(signal?: AbortSignal): AsyncGenerator<Buffer> {
    for (let volume = 0, continued = true; continued; volume++) {
      continued = false;
      this.#end = { volume, posts: 0, bytes: 0 };
      for await (const event of this.calls.history(`${this.name}/${volume}`, signal)) {
        const { signalName, input } = event.workflowExecutionSignaledEventAttributes ?? {};
        if ((continued = signalName === "continued")) break;
        const data = input?.payloads?.[0]?.data;
        if (!data) continue;
        this.#end.posts++;
        this.#end.bytes += data.length;
        yield Buffer.from(data.buffer, data.byteOffset, data.length);
      }
    }
  }

  review(): AsyncGenerator<Buffer> {
    return this.follow();
  }

  async close(): Promise<void> {
    for (let volume = 0; await this.calls.terminate(`${this.name}/${volume}`);) volume++;
  }
}
