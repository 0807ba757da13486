import { Account, type AgentEvent, type Progress } from "@lanebook/engine";
import type { AttemptContext, Secrets } from "../runners/runner.ts";

type TextEvent = Extract<AgentEvent, { type: "text" }>;

const TEXT_PAUSE_MS = 100;
const LONGEST_TEXT = 4000;
const LONGEST_INPUT = 16_000;

/** Reports what an attempt does, as events and in its log. Each event is a stored row, so they are few and small. */
export class Activity {
  readonly #account = new Account();
  readonly #masker: ReturnType<Secrets["stream"]>;
  /** The main agent's text that has not gone out yet, masked. */
  #pending: TextEvent = { type: "text", message: "", text: "" };
  #pause?: NodeJS.Timeout;

  constructor(
    private readonly context: AttemptContext,
    private readonly secrets: Secrets,
  ) {
    this.#masker = secrets.stream();
  }

  report(progress: Progress): void {
    if (progress.type !== "agent") return this.context.emit(progress);
    const { event } = progress;
    if (event.type === "text" && event.agent === undefined) return this.#gather(event);
    // What the masker holds back may be half a secret, which a dropped connection will never complete.
    if (event.type === "text-discarded") this.#masker.flush();
    // Subagents report in the middle of the main agent's sentences, so only its own call ends its text.
    if (event.type === "tool-call" && event.agent === undefined) this.endText();
    else this.#flush();
    this.#send(this.#bounded(event));
  }

  /** The main agent's text is complete. */
  endText(): void {
    this.#pending.text += this.#masker.flush();
    this.#flush();
  }

  close(): void {
    clearTimeout(this.#pause);
    this.endText();
    this.#write(this.#account.endLine());
  }

  /** The first piece goes out at once, and those that follow it closely go together. */
  #gather({ message, text }: TextEvent): void {
    if (this.#pending.message !== message) this.endText();
    this.#pending = { type: "text", message, text: this.#pending.text + this.#masker.push(text) };
    if (!this.#pause) this.#flushAndPause();
  }

  #flushAndPause(): void {
    this.#pause = this.#pending.text ? setTimeout(() => this.#flushAndPause(), TEXT_PAUSE_MS) : undefined;
    this.#flush();
  }

  #flush(): void {
    const pending = this.#pending;
    this.#pending = { ...pending, text: "" };
    if (pending.text) this.#send(pending);
  }

  #send(event: AgentEvent): void {
    this.context.emit({ type: "agent", event });
    this.#write(this.#account.tell(event));
  }

  #write(text: string): void {
    if (text) this.context.write("stdout", text);
  }

  #bounded(event: AgentEvent): AgentEvent {
    switch (event.type) {
      case "text":
      case "tool-result":
        return { ...event, text: this.#cut(event.text) };
      case "subagent-started":
        return { ...event, description: this.#cut(event.description) };
      case "subagent-ended":
        return { ...event, summary: this.#cut(event.summary) };
      case "tool-call": {
        const json = JSON.stringify(event.input ?? {}, (_, value) =>
          typeof value === "string" ? this.#cut(value) : value,
        );
        // A secret can also be a key or a number, and what masks it is then no longer JSON.
        const staysJson = json.length <= LONGEST_INPUT && this.secrets.mask(json) === json;
        return { ...event, input: staysJson ? JSON.parse(json) : { json: this.#cut(json) } };
      }
      default:
        return event;
    }
  }

  /** Masks first, since half a secret can no longer be recognised. */
  #cut(text: string): string {
    const masked = this.secrets.mask(text);
    const over = masked.length - LONGEST_TEXT;
    return over > 0 ? `${masked.slice(0, LONGEST_TEXT)}… (${over} more characters)` : masked;
  }
}
