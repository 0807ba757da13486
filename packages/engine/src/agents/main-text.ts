import type { AgentEvent } from "./events.ts";
import type { AssistantMessage, StreamMessage } from "./messages.ts";

/** The CLI asks for the rest of a response that stops for one of these reasons. */
const CUT_SHORT = new Set<unknown>(["max_tokens", "model_context_window_exceeded"]);

/** The main agent's text, which the CLI sends twice: in pieces as it arrives, and again in whole blocks. */
export class MainText {
  #message = "";
  #text = "";
  /** Some of `#text` has not come back as a whole block, so the connection may yet lose it. */
  #unconfirmed = false;
  #streamed = false;
  #cutShort = false;
  #earlierPieces = "";

  /** The responses just before the latest that the output limit cut short. The CLI's own answer leaves them out. */
  get earlierPieces(): string {
    return this.#earlierPieces;
  }

  get hasBegun(): boolean {
    return this.#message !== "";
  }

  get latest(): string {
    return this.#earlierPieces + this.#text;
  }

  readPiece({ event, abandoned_blocks }: StreamMessage): AgentEvent[] {
    if (event.type === "message_start" && event.message) {
      const discarded = this.#discard();
      this.#begin(event.message.id, true);
      return discarded;
    }
    if (event.type === "message_stop" && abandoned_blocks?.from_block_index === 0) return this.#discard();
    if (event.type === "message_delta") this.#cutShort = CUT_SHORT.has(event.delta?.stop_reason);
    if (!event.delta?.text) return [];
    this.#unconfirmed = true;
    return this.#append(event.delta.text);
  }

  readBlock({ message, aborted }: AssistantMessage, text: string): AgentEvent[] {
    this.#unconfirmed = false;
    if (aborted) return [];
    if (message.id !== this.#message) this.#begin(message.id, false);
    return this.#streamed ? [] : this.#append(text);
  }

  #begin(message: string, streamed: boolean): void {
    this.#earlierPieces = this.#cutShort ? this.latest : "";
    this.#message = message;
    this.#streamed = streamed;
    this.#text = "";
    this.#cutShort = false;
  }

  #append(text: string): AgentEvent[] {
    this.#text += text;
    return [{ type: "text", message: this.#message, text }];
  }

  #discard(): AgentEvent[] {
    if (!this.#unconfirmed) return [];
    this.#unconfirmed = false;
    this.#text = "";
    // The response that takes its place continues the same answer.
    this.#cutShort = true;
    return [{ type: "text-discarded", message: this.#message }];
  }
}
