import { type Language, StreamLanguage } from "@codemirror/language";
import { javascript } from "@codemirror/legacy-modes/mode/javascript";
import { python } from "@codemirror/legacy-modes/mode/python";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { LANGUAGES } from "@lanebook/document";
import { highlightTree, tagHighlighter, tags } from "@lezer/highlight";
import type { Token } from "./StaticCode.tsx";

/** Static markup past this length stays plain. An editor highlights only what is in view, so it has no limit. */
const MAX_STATIC_LENGTH = 20_000;

const MODES = new Map([
  ["bash", StreamLanguage.define(shell)],
  ["js", StreamLanguage.define(javascript)],
  ["python", StreamLanguage.define(python)],
]);

export function languageNamed(name: string | undefined): Language | null {
  return (name && MODES.get(LANGUAGES.get(name.toLowerCase()) ?? "")) || null;
}

export const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.standard(tags.variableName)], class: "token-keyword" },
  { tag: [tags.string, tags.quote], class: "token-string" },
  { tag: [tags.number, tags.atom, tags.bool], class: "token-number" },
  {
    tag: [tags.definition(tags.variableName), tags.definition(tags.propertyName), tags.link, tags.labelName],
    class: "token-name",
  },
  { tag: [tags.comment, tags.meta], class: "token-comment" },
  { tag: [tags.heading, tags.strong], class: "token-strong" },
]);

export function tokensOf(text: string, name: string | undefined): Token[] {
  const language = text.length <= MAX_STATIC_LENGTH && languageNamed(name);
  const tokens: Token[] = [];
  if (language)
    highlightTree(language.parser.parse(text), highlighter, (start, end, className) =>
      tokens.push({ start, end, className }),
    );
  return tokens;
}
