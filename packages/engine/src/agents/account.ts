import { formatDuration } from "../wording/amounts.ts";
import type { AgentEvent } from "./events.ts";
import { oneLine, toolSubject } from "./tools.ts";

const LISTED_FILES = 20;

/** An AI cell's log: the main agent's text as it arrives, and a line for each other thing that happens. */
export class Account {
  readonly #subagents = new Map<string, string>();
  /** The message whose text has left a line open. */
  #open?: string;

  /** The text to append for this event. */
  tell(event: AgentEvent): string {
    if (event.type === "text" && event.agent === undefined) {
      const lead = event.message === this.#open ? "" : this.endLine();
      this.#open = event.text.endsWith("\n") ? undefined : event.message;
      return lead + event.text;
    }
    const line = this.#line(event);
    if (!line) return "";
    const agent = "agent" in event && event.agent !== undefined ? this.#subagents.get(event.agent) : undefined;
    return `${this.endLine()}${agent === undefined ? "" : `  [${agent}] `}${line}\n`;
  }

  endLine(): string {
    const wasOpen = this.#open !== undefined;
    this.#open = undefined;
    return wasOpen ? "\n" : "";
  }

  #line(event: AgentEvent): string | undefined {
    switch (event.type) {
      case "tool-call":
        if (event.tool === "StructuredOutput") return JSON.stringify(event.input, undefined, 2);
        return event.tool === "Agent" ? undefined : `→ ${oneLine(`${event.tool} ${toolSubject(event.input)}`)}`;
      case "tool-result":
        return event.isError ? `  ✗ ${oneLine(event.text)}` : undefined;
      case "text-discarded":
        return "✗ the connection dropped, so the text above is void";
      case "api-retry":
        return `↻ API: ${event.error}; retry ${event.attempt} of ${event.of} in ${formatDuration(event.delayMs)}`;
      case "subagent-started":
        this.#subagents.set(event.id, oneLine(event.description, 40));
        return `→ subagent ${oneLine(event.description)} (${event.agentType}${event.background ? ", in the background" : ""})`;
      case "subagent-ended":
        return `← subagent ${this.#subagents.get(event.id)} ${event.status}: ${oneLine(event.summary)}`;
      case "files-changed": {
        const listed = event.files
          .slice(0, LISTED_FILES)
          .map(({ path, added, removed }) => `± ${path} +${added} -${removed}`);
        const more = event.files.length - listed.length;
        return [...listed, ...(more > 0 ? [`± and ${more} more files`] : [])].join("\n");
      }
      default:
        return undefined;
    }
  }
}
