import { quote } from "../diagnostics/reporter.ts";
import { KINDS } from "../kinds/table.ts";
import type { Cell, Fence, Script } from "../model.ts";
import { excerptOf } from "../syntax/excerpt.ts";
import { type Chunk, isOptionsFence } from "../syntax/outline.ts";
import type { Scope } from "../values/references.ts";
import { readBashScript, readForeignScript } from "../values/script.ts";
import { readTemplate, referencesOf } from "../values/template.ts";

export const LANGUAGES: ReadonlyMap<string, Script["interpreter"]> = new Map([
  ["", "bash"],
  ["bash", "bash"],
  ["sh", "bash"],
  ["shell", "bash"],
  ["python", "python"],
  ["python3", "python"],
  ["py", "python"],
  ["js", "js"],
  ["javascript", "js"],
  ["node", "js"],
]);

/** Fills in the cell's script or text. Returns the body as the cell means it, for its definition. */
export function readBody(source: string, chunk: Chunk, cell: Cell, scripted: boolean, scope: Scope): string {
  const { report } = scope;
  const { body } = KINDS[cell.kind];
  const misplaced = chunk.fences.find((fence) => isOptionsFence(source, fence));
  if (misplaced) {
    report.error(
      "misplaced-options",
      misplaced.marker,
      "An options fence counts only at the start of its cell.",
      "Move it above the rest of the body.",
    );
  }
  if (scripted) return readCode(source, chunk, cell, scope);
  if (body === "cells") {
    if (chunk.children.length === 0 && !chunk.broken) {
      const fix = chunk.inner
        ? "Put a cell inside it, or remove it."
        : "Open it with `::::`, and close it the same way after its cells.";
      report[chunk.inner ? "warn" : "error"]("empty-cell", chunk.opening, `This \`${cell.kind}\` holds no cells.`, fix);
    }
    return "";
  }
  if (!chunk.body) {
    if (body === "prompt" && !chunk.broken) {
      report.error(
        "empty-cell",
        chunk.opening,
        "This AI cell has no prompt.",
        "Write one between `:::ai` and a closing `:::`.",
      );
    }
    return "";
  }
  if (body === "none") {
    if (chunk.looseText || chunk.fences.length > 0) {
      const fix = "Move the text out of the cell. Options go on the opening line, or in a fence marked `yaml options`.";
      if (!chunk.broken)
        report.error("unexpected-body", chunk.looseText ?? chunk.body, `A ${cell.kind} cell has no body.`, fix);
    }
    return "";
  }
  const whole = excerptOf(source, chunk.body, chunk.indent);
  const excerpt = { ...whole, text: whole.text.trimEnd() };
  cell.text = readTemplate(excerpt, "prose", scope);
  cell.references = cell.references.concat(referencesOf(cell.text));
  return excerpt.text;
}

function readCode(source: string, chunk: Chunk, cell: Cell, scope: Scope): string {
  const { report } = scope;
  const [fence, second] = chunk.fences.filter((each) => !isOptionsFence(source, each));
  if (!chunk.broken) {
    if (!fence) {
      const fix = chunk.inner
        ? "Put its commands between a line of ```bash and a line of ```."
        : "Open it with `:::`, add a ```bash fence, and close it with `:::`.";
      report.error("missing-code", chunk.looseText ?? chunk.opening, "This shell cell has no code fence.", fix);
    } else if (second) {
      const fix =
        "Join the fences, or give each a cell. Options go in a fence marked `yaml options`; code that holds ``` needs a longer fence.";
      report.error("extra-code", second.marker, "A shell cell runs one code fence, so this one would not run.", fix);
    } else if (chunk.looseText) {
      const fix = "Move it into the fence if it is a command, or out of the cell if it is prose.";
      report.error(
        "unexpected-body",
        chunk.looseText,
        "This text is outside the cell's code fence, so it would not run.",
        fix,
      );
    }
  }
  cell.script = { interpreter: "bash", code: "", variables: [], exported: [] };
  if (!fence) return "";
  const excerpt = excerptOf(source, fence.content, fence.indent);
  const interpreter = interpreterOf(source, fence, excerpt.text);
  if (!interpreter && !second) {
    const language = quote(source.slice(fence.language.start, fence.language.end));
    const fix = "Use `bash`, `python` or `js`, or start the code with a `#!` line that names its interpreter.";
    report.error("unknown-language", fence.language, `Lanebook has no interpreter for ${language}.`, fix);
  }
  const { script, references } =
    interpreter === "bash"
      ? readBashScript(excerpt, scope)
      : readForeignScript(excerpt, interpreter ?? "shebang", scope);
  cell.script = script;
  cell.syntax.code = fence;
  cell.references = cell.references.concat(references);
  return `${script.interpreter}\n${excerpt.text}`;
}

function interpreterOf(source: string, { language }: Fence, code: string): Script["interpreter"] | undefined {
  // People head scripts with this out of habit, and would lose references and `-e` by it.
  if (/^#! ?\S*\/(?:env +)?(?:ba)?sh[ \t]*\n/.test(code)) return "bash";
  return code.startsWith("#!") ? "shebang" : LANGUAGES.get(source.slice(language.start, language.end).toLowerCase());
}
