import type { Diagnostic, Span } from "../model.ts";
import { nearest } from "./nearest.ts";

/** Each suggestion reads every candidate, so a document with thousands of slips gets them for the first ones only. */
const COMPARISONS = 200_000;

export class Reporter {
  readonly diagnostics: Diagnostic[] = [];
  #comparisons = 0;

  error(code: string, span: Span, message: string, fix: string): void {
    this.diagnostics.push({ severity: "error", code, message, fix, span });
  }

  warn(code: string, span: Span, message: string, fix: string): void {
    this.diagnostics.push({ severity: "warning", code, message, fix, span });
  }

  nearest(word: string, candidates: Iterable<string>): string | undefined {
    if (this.#comparisons > COMPARISONS) return undefined;
    const all = [...candidates];
    this.#comparisons += all.length;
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
