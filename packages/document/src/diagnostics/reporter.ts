import { LIMITS } from "../limits.ts";
import type { Diagnostic, Span } from "../model.ts";
import { nearest } from "./nearest.ts";

/** Each suggestion reads every candidate, so a document with thousands of slips gets them for the first ones only. */
const COMPARISONS = 200_000;

export class Reporter {
  readonly diagnostics: Diagnostic[] = [];
  readonly #seen = new Set<string>();
  readonly #counts = { error: 0, warning: 0 };
  #comparisons = 0;

  error(code: string, span: Span, message: string, fix: string): void {
    this.#add({ severity: "error", code, message, fix, span });
  }

  warn(code: string, span: Span, message: string, fix: string): void {
    this.#add({ severity: "warning", code, message, fix, span });
  }

  #add(diagnostic: Diagnostic): void {
    const { severity, span, message } = diagnostic;
    if (this.#counts[severity] > LIMITS.diagnostics) return;
    // A mistake in `defaults` is found once for every cell that inherits it.
    if (this.#seen.size === this.#seen.add(`${span.start} ${message}`).size) return;
    if (++this.#counts[severity] <= LIMITS.diagnostics) this.diagnostics.push(diagnostic);
    else {
      const more = `There are more than ${LIMITS.diagnostics} ${severity}s, and the rest are not listed.`;
      this.diagnostics.push({ severity, code: "limit", span, message: more, fix: "Fix these, then check again." });
    }
  }

  nearest(word: string, candidates: Iterable<string>): string | undefined {
    if (this.#comparisons > COMPARISONS) return undefined;
    const all = [...candidates];
    this.#comparisons += all.length + 1;
    return nearest(word, all);
  }

  /** A fix that names the nearest candidate, or `otherwise`. */
  suggest(word: string, candidates: Iterable<string>, otherwise: string): string {
    const meant = this.nearest(word, candidates);
    return meant === undefined ? otherwise : `Did you mean ${quote(meant)}?`;
  }
}

/** The author's text, short enough for a message. */
export function quote(text: string): string {
  return `\`${(text.length > 80 ? `${text.slice(0, 79)}…` : text).replace(/\p{Cc}+/gu, " ")}\``;
}

export function oneOf(words: readonly string[]): string {
  const quoted = words.slice(0, 30).map(quote);
  return quoted.length < 2 ? quoted.join("") : `${quoted.slice(0, -1).join(", ")} or ${quoted.at(-1)}`;
}
