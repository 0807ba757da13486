import { quote } from "../diagnostics/reporter.ts";
import type { Reference, Template } from "../model.ts";
import type { Excerpt } from "../syntax/excerpt.ts";
import {
  bind,
  looksOurs,
  matchAt,
  type Mention,
  PLAIN_NAME,
  readMention,
  reportUnknown,
  type Scope,
} from "./references.ts";

/** In an option every `$NAME` must be ours. A prompt may well talk about other people's. */
export type Strictness = "option" | "prose";

const FALLBACK = /:-((?:[^{}\n]|\{[^{}\n]{0,1000}\}){0,1000})\}/y;

export function readTemplate(excerpt: Excerpt, strictness: Strictness, scope: Scope): Template {
  const { text } = excerpt;
  const template: Template = [];
  let literal = "";
  let from = 0;
  for (let at = text.indexOf("$"); at >= 0; at = text.indexOf("$", Math.max(at + 1, from))) {
    if (text[at - 1] === "\\") {
      literal += text.slice(from, at - 1);
      from = at;
      continue;
    }
    const found = readReference(excerpt, at, strictness, scope);
    if (!found) continue;
    literal += text.slice(from, at);
    if (literal !== "") template.push(literal);
    template.push(found);
    literal = "";
    from = at + found.text.length;
  }
  literal += text.slice(from);
  if (literal !== "") template.push(literal);
  return template;
}

function readReference(excerpt: Excerpt, at: number, strictness: Strictness, scope: Scope): Reference | undefined {
  const { text } = excerpt;
  const braced = text[at + 1] === "{";
  const mention = braced ? readMention(text, at + 2) : plainMention(text, at + 1);
  if (!mention) {
    if (braced) warnOfPadding(excerpt, at, scope);
    return undefined;
  }
  const tail = braced ? (matchAt(/\}/y, text, mention.end) ?? matchAt(FALLBACK, text, mention.end)) : "";
  const end = mention.end + (tail?.length ?? 0);
  const span = excerpt.locate(at, end);
  const reference = bind(mention, text.slice(at, end), span, scope);

  if (!braced && warnOfMissingBraces(excerpt, at, scope) && !reference && strictness === "prose") return undefined;
  if (!reference) {
    if (strictness === "option" || looksOurs(mention, scope)) reportUnknown(mention, span, scope);
    else scope.onUndeclared(mention.head, span);
    return undefined;
  }
  const fallback = tail?.startsWith(":-") ? tail.slice(2, -1) : undefined;
  if (tail === undefined) {
    const fix = "End it with `}` or `:-fallback}`, or write `\\$` to keep it as text.";
    scope.report.error("bad-reference", span, `The reference ${quote(reference.text)} is not finished.`, fix);
    return undefined;
  }
  if (fallback !== undefined && /(?<!\\)\$[{A-Za-z_]/.test(fallback)) {
    const fix = "Choose between the two values in a shell cell, or write `\\$` to keep it as text.";
    scope.report.error("bad-reference", span, "A fallback here is plain text, and cannot hold a reference.", fix);
  }
  return fallback === undefined ? reference : { ...reference, fallback: fallback.replaceAll("\\$", "$") };
}

function warnOfPadding({ text, locate }: Excerpt, at: number, scope: Scope): void {
  const mention = readMention(text, at + (matchAt(/\$\{ +/y, text, at)?.length ?? 0));
  const reference = mention && bind(mention, "", locate(at, mention.end), scope);
  if (!reference) return;
  scope.report.warn(
    "unexpanded-reference",
    reference.span,
    "This stays as typed, because of its spaces.",
    "Remove the spaces inside the braces.",
  );
}

function plainMention(text: string, at: number): Mention | undefined {
  const head = matchAt(PLAIN_NAME, text, at);
  return head === undefined ? undefined : { head, path: [], end: at + head.length };
}

/** `$build.output` is the variable `build` and then text, here as in bash. */
export function warnOfMissingBraces(excerpt: Excerpt, at: number, scope: Scope): boolean {
  const mention = readMention(excerpt.text, at + 1);
  if (!mention || mention.path.length === 0 || scope.declared.has(mention.head)) return false;
  const span = excerpt.locate(at, mention.end);
  if (bind(mention, "", span, scope)?.to !== "cell") return false;
  const name = excerpt.text.slice(at + 1, mention.end);
  scope.report.warn(
    "unexpanded-reference",
    span,
    `${quote(`$${name}`)} is no reference without braces.`,
    `Write ${quote(`\${${name}}`)}.`,
  );
  return true;
}

export const referencesOf = (template: Template): Reference[] => template.filter((part) => typeof part !== "string");
