import type { Code, Nodes } from "mdast";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { LANGUAGES } from "../cells/body.ts";
import { frontmatterOf } from "../edits/frontmatter.ts";
import { BOM, indentLines, lineEnding, lineStart, withEndings } from "../edits/lines.ts";
import { applyPatches, insertAt, type Patch, replace } from "../edits/patch.ts";
import { longestColons, type OptionValue, printCell } from "../edits/print.ts";
import type { Pipeline, Span } from "../model.ts";
import { parsePipeline } from "../parse.ts";
import type { Conversion } from "./conversion.ts";
import { Ids } from "./ids.ts";

const SHELLS = new Set(["sh", "bash", "shell", "zsh", "shellscript"]);
/** Transcripts of a terminal, which hold commands only where they have prompts. */
const SESSIONS = new Set(["console", "shell-session", "sh-session", "terminal"]);
const PROMPT = /^( *)\$(?: |(?=\r?$))/;
const OPENS = /(?:^|[;&|])\s*(?:(?:do|then|else) +)?(?:for|while|until|if) /g;
const CLOSES = /(?:^|[;&])\s*(?:done|fi)\b/g;
/** Runme's settings that say nothing about what runs. */
const COSMETIC = new Set(["id", "name", "terminalRows", "closeTerminalOnSuccess", "mimeType", "category", "tag"]);
const CARRIED = { background: "background", interactive: "interactive", excludeFromRunAll: "manual" } as const;

interface Block {
  span: Span;
  line: number;
  language: string;
  settings: Record<string, string>;
  code: string;
}

function* fencesIn(node: Nodes, quoted = false): Generator<{ fence: Code; quoted: boolean }> {
  if (node.type === "code") yield { fence: node, quoted };
  if ("children" in node)
    for (const child of node.children) yield* fencesIn(child, quoted || node.type === "blockquote");
}

/** Runme writes `{"name":"x"}`, and used to write `{ name=x }`. */
function settingsIn(info: string): Record<string, string> {
  const pairs = [...info.matchAll(/"?([\w.]+)"?\s*[:=]\s*("(?:\\.|[^"\\])*"|'[^']*'|[^\s,}]+)/g)];
  return Object.fromEntries(
    pairs.map(([, key, value = ""]) => [key, value.replace(/^(["'])(.*)\1$/, "$2").replaceAll(/\\(["\\/])/g, "$1")]),
  );
}

function startsWithPrompt(code: string): boolean {
  return PROMPT.test(/^[ \t]*([^\s#].*)/m.exec(code)?.[1] ?? "");
}

/** Takes the prompts off the commands. Their output becomes comments, so nothing is lost and none of it runs. */
function withoutPrompts(source: string, { span }: Block, indent: number): Patch[] {
  const lines = [...source.slice(span.start, span.end).matchAll(/(?<=^|\n).*/g)].slice(1, -1);
  let continued = false;
  let heredoc: string | undefined;
  /** How many `for`, `while` and `if` are open. */
  let depth = 0;
  return lines.flatMap(({ 0: line, index }) => {
    const start = span.start + index;
    const wasInside = continued || heredoc !== undefined || (depth > 0 && !PROMPT.test(line));
    const prompt = wasInside ? /^( *)> /.exec(line) : PROMPT.exec(line);
    const text = line.slice(prompt?.[0].length ?? 0).trim();
    if (heredoc !== undefined) heredoc = text === heredoc ? undefined : heredoc;
    else if (wasInside || prompt) {
      [continued, heredoc] = [/(\\|&&|\|)$/.test(text), /(?<!<)<<-?\s*["']?(\w+)/.exec(text)?.[1]];
      const bare = text.replaceAll(/"[^"]*"|'[^']*'|(^|\s)#.*/g, "");
      const count = (words: RegExp): number => bare.match(words)?.length ?? 0;
      depth = (wasInside ? depth : 0) + count(OPENS) - count(CLOSES);
    }
    if (prompt) return replace({ start: start + (prompt[1]?.length ?? 0), end: start + prompt[0].length }, "");
    return wasInside || text === "" || text.startsWith("#")
      ? []
      : insertAt(start + Math.min(indent, line.search(/\S/)), "# ");
  });
}

function joinPaths(...parts: (string | undefined)[]): string | undefined {
  const given = parts.filter((part): part is string => part !== undefined && part !== "");
  const from = Math.max(
    0,
    given.findLastIndex((part) => /^[/~]/.test(part)),
  );
  const steps: string[] = [];
  for (const step of given.slice(from).join("/").split("/")) {
    if (step === ".." && steps.length > 0 && steps.at(-1) !== ".." && steps.at(-1) !== "") steps.pop();
    else if (step !== "." && (step !== "" || steps.length === 0)) steps.push(step);
  }
  return steps.join("/") || (given[from] === "/" ? "/" : undefined);
}

function findBlocks(source: string, { blocks }: Pipeline, notices: string[]): Block[] {
  const shift = source.startsWith(BOM) ? 1 : 0;
  const prose = blocks.filter(({ type }) => type === "prose").map(({ span }) => span);
  return [...fencesIn(unified().use(remarkParse).parse(source))].flatMap(
    ({ fence: { lang, meta, value: code, position }, quoted }) => {
      const info = `${lang ?? ""} ${meta ?? ""}`;
      const language = /^[\w-]*/.exec(info)?.[0].toLowerCase() ?? "";
      const span = { start: (position?.start.offset ?? 0) + shift, end: (position?.end.offset ?? 0) + shift };
      const isSession = SESSIONS.has(language) && startsWithPrompt(code);
      if (
        !(SHELLS.has(language) || isSession) ||
        code.trim() === "" ||
        !prose.some(({ start, end }) => start <= span.start && span.start < end)
      )
        return [];
      const block = {
        span,
        line: position?.start.line ?? 0,
        language,
        settings: settingsIn(info.slice(language.length)),
        code,
      };
      const obstacle =
        block.settings.ignore === "true"
          ? "Runme ignores it"
          : quoted
            ? "it is in a quote"
            : /\S/.test(source.slice(lineStart(source, span.start), span.start).replace(BOM, ""))
              ? "it is on a list item's first line"
              : undefined;
      if (obstacle) notices.push(`line ${block.line}: the block stays prose, as ${obstacle}.`);
      return obstacle ? [] : [block];
    },
  );
}

/**
 * Makes a cell of each shell fence of a Runme notebook or a plain runbook, and keeps every other byte. `folder` leads
 * from the project to the document, which is where Runme runs its cells.
 */
export function importRunbook(source: string, folder = "."): Conversion {
  const before = parsePipeline(source);
  const notices: string[] = [];
  let blocks = findBlocks(source, before, notices);
  const settingOf = (key: string): unknown => frontmatterOf(before).get([key]);
  const isRunme =
    settingOf("runme") !== undefined || blocks.some(({ settings }) => "name" in settings || "cwd" in settings);
  const home = isRunme ? [folder, typeof settingOf("cwd") === "string" ? String(settingOf("cwd")) : undefined] : [];
  const ids = new Ids();
  for (const id of before.byId.keys()) ids.for(id);
  const names = new Map(
    blocks.map((block, index) => [block, ids.for(block.settings.name ?? `step-${index + 1}`, block.settings.name)]),
  );

  const wrap = (block: Block): Patch[] => {
    const { span, language, settings, code } = block;
    const options: Record<string, OptionValue | undefined> = { cwd: joinPaths(...home, settings.cwd) };
    for (const [theirs, ours] of Object.entries(CARRIED)) if (settings[theirs] === "true") options[ours] = true;
    if (options.background) delete options.interactive;
    const colons = ":".repeat(Math.max(3, longestColons(code) + 1));
    const printed = printCell({ kind: "shell", id: names.get(block), options });
    const opening = printed.slice(0, printed.lastIndexOf("```bash")).replace(/^:+/, colons);
    const start = Math.max(lineStart(source, span.start), source.startsWith(BOM) ? 1 : 0);
    const written = (text: string): string => withEndings(indentLines(text, span.start - start), lineEnding(source));
    const word = source.toLowerCase().indexOf(language, span.start);
    const renamed = LANGUAGES.has(language) ? [] : [replace({ start: word, end: word + language.length }, "bash")];
    const prompts = startsWithPrompt(code) ? withoutPrompts(source, block, span.start - start) : [];
    return [insertAt(start, written(opening)), ...renamed, ...prompts, insertAt(span.end, written(`\n\n${colons}`))];
  };

  // A block that cannot be a cell as it stands, such as one with a broken heredoc, is left as it was.
  for (;;) {
    const text = applyPatches(source, blocks.flatMap(wrap));
    const { byId, diagnostics } = parsePipeline(text);
    const unfit = new Map(
      blocks.flatMap((block): [Block, string][] => {
        const span = byId.get(names.get(block) ?? "")?.span;
        const error =
          span &&
          diagnostics.find(
            ({ severity, span: at }) => severity === "error" && at.start >= span.start && at.start < span.end,
          );
        return !span || error ? [[block, error?.message ?? "A cell cannot stand there."]] : [];
      }),
    );
    for (const [{ line }, why] of unfit) notices.push(`line ${line}: the block stays prose. ${why}`);
    blocks = blocks.filter((block) => !unfit.has(block));
    if (unfit.size > 0) continue;
    if (blocks.length === 0 && byId.size === 0) return { errors: ["it has no shell block that could run", ...notices] };
    const shell = isRunme ? settingOf("shell") : undefined;
    if (typeof shell === "string" && !/(^|\/)(ba)?sh$/.test(shell)) notices.push(`Cells run in bash, not ${shell}.`);
    return { text, notices: [...notices, ...blocks.flatMap(differences), ...(blocks.length > 0 ? [GENERAL] : [])] };
  }
}

const GENERAL =
  "Cells run from top to bottom and stop at the first command that fails. Mark those that are only examples as manual.";

function differences({ line, language, settings, code }: Block): string[] {
  const lost = Object.keys(settings).filter((key) => !COSMETIC.has(key) && !(key in CARRIED) && key !== "cwd");
  const prompted = startsWithPrompt(code);
  const found = [
    language === "zsh" && "it runs in bash, not zsh",
    lost.length > 0 && `${lost.join(", ")} has no equivalent`,
    prompted && "its prompts are removed, and any output between them is now a comment",
    !prompted && /^ *\$ /m.test(code) && "it mixes commands and `$` prompts, which are left as they are",
    /\$__\b/.test(code) && "`$__` is not the last cell's output here: use `${ID.output}`",
  ];
  return found.flatMap((difference) => (difference ? `line ${line}: ${difference}.` : []));
}
