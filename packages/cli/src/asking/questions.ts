import { type AskedQuestion, formatCount, formatDuration, type Question } from "@lanebook/engine";
import { type Decision } from "@lanebook/kernel";
import { inert, inertLine } from "../output/inert.ts";
import type { Style } from "../output/style.ts";
import { type MenuEntry, menuLines, numbered, pick, shownWords } from "./menu.ts";
import type { Prompter } from "./prompter.ts";

type QuestionOf<Kind> = Extract<Question, { kind: Kind }>;

const DIFF_PREVIEW_LINES = 120;

interface Asking {
  prompter: Prompter;
  signal: AbortSignal;
  /** The cell's key, as shown. */
  name: string;
  heading: string;
}

/** Nothing, if the person leaves it for later or `signal` aborts. */
export function askQuestion(
  prompter: Prompter,
  { key, question, expiresAt }: AskedQuestion,
  title: string | undefined,
  signal: AbortSignal,
): Promise<Decision | undefined> {
  const { style } = prompter;
  const name = inertLine(key);
  const limit = expiresAt === undefined ? "" : style.dim(`  times out in ${formatDuration(expiresAt - Date.now())}`);
  const heading = `\n${style.magenta("?")} ${style.bold(inertLine(title ?? key))}${limit}`;
  const asking = { prompter, signal, name, heading };
  if (question.kind === "approval") return askApproval(question, asking);
  return question.kind === "permission" ? askPermission(question, asking) : askClaudesQuestions(question, asking);
}

/** Marks the text as quoted, so that it cannot pass for our own prompt. */
export function quote(text: string, style: Style): string {
  return inert(text)
    .trimEnd()
    .replace(/^/gm, `${style.magenta("┃")} `);
}

function paintDiff(diff: string, style: Style, limit = Infinity): string {
  if (diff.trim() === "") return style.dim("The working tree has no changes.");
  const lines = inert(diff).trimEnd().split("\n");
  const painted = lines.slice(0, limit).map((line) => {
    if (/^(diff |\+\+\+ |--- )/.test(line)) return style.bold(line);
    if (line.startsWith("@@")) return style.cyan(line);
    return line.startsWith("+") ? style.green(line) : line.startsWith("-") ? style.red(line) : line;
  });
  if (lines.length > limit) painted.push(style.yellow(`… ${formatCount(lines.length - limit, "more line")}: type d`));
  return painted.join("\n");
}

function choose<T>(menu: MenuEntry<T>[], { prompter, signal, name }: Asking): Promise<T | undefined> {
  const words = shownWords(menu);
  const prompt = `${prompter.style.magenta(name)} [${words.join("/")}] › `;
  return prompter.until(prompt, (typed) => pick(menu, typed), `Type one of ${words.join(", ")}, then Enter.`, signal);
}

async function askApproval(question: QuestionOf<"approval">, asking: Asking): Promise<Decision | undefined> {
  const { prompter, signal, heading } = asking;
  const { style } = prompter;
  const { choices, diff, text } = question;
  type Action = Decision | "diff" | "again" | "later";
  const menu: MenuEntry<Action>[] = choices?.length
    ? numbered(choices, (choice) => ({ decision: "approve", choice }))
    : [{ words: ["y", "yes", "approve"], label: "Approve", value: { decision: "approve" } }];
  if (question.canRevise)
    menu.push({ words: ["r", "revise"], label: "Revise, with a note", value: { decision: "revise" } });
  // Every choice is a yes, so beside one called "no", an "n" would mean two things.
  const rejectWords = choices?.some((choice) => /^no?$/i.test(choice)) ? ["reject"] : ["n", "no", "reject"];
  menu.push({ words: [...rejectWords, "!"], label: "Reject", value: { decision: "reject" } });
  if (diff) menu.push({ words: ["d", "diff"], label: "Show the whole diff", value: "diff" });
  menu.push({ words: ["l", "later"], label: "Later: park the run", value: "later" });
  menu.push({ words: ["?"], label: "Show this again", value: "again" });

  const parts = [heading, text && quote(text, style), diff !== undefined && paintDiff(diff, style, DIFF_PREVIEW_LINES)];
  const whole = [...parts.filter(Boolean), menuLines(menu, style)].join("\n");
  prompter.say(whole);
  for (;;) {
    const action = await choose(menu, asking);
    if (action === undefined || action === "later") return undefined;
    if (action === "again") prompter.say(whole);
    else if (action === "diff") prompter.say(paintDiff(diff ?? "", style));
    else if (action.decision !== "revise") return action;
    else {
      const note = (await prompter.line("What should change? › ", signal))?.trim();
      if (note) return { decision: "revise", note };
    }
  }
}

async function askPermission(question: QuestionOf<"permission">, asking: Asking): Promise<Decision | undefined> {
  const { prompter, signal, heading } = asking;
  const { style } = prompter;
  const menu: MenuEntry<Decision["decision"]>[] = [
    { words: ["y", "yes", "allow"], label: "Allow it, this once", value: "approve" },
    { words: ["n", "no", "deny"], label: "Deny it", value: "reject" },
    { words: ["t", "tell"], label: "Deny it, and tell Claude what to do", value: "revise" },
  ];
  // A summary may be cut short, and the person must see all that they allow.
  const fields = Object.entries(question.input ?? {}).map(
    ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  const who = question.agent ? "A subagent" : "Claude";
  const request = `${who} wants to use ${style.bold(inertLine(question.tool))}`;
  prompter.say(
    [heading, request, quote(fields.join("\n") || question.summary, style), menuLines(menu, style)].join("\n"),
  );
  const decision = await choose(menu, asking);
  if (decision !== "revise") return decision && { decision };
  const note = await prompter.line("What should Claude do? › ", signal);
  return { decision: "reject", note: note?.trim() || undefined };
}

async function askClaudesQuestions(
  { questions }: QuestionOf<"questions">,
  asking: Asking,
): Promise<Decision | undefined> {
  const { prompter, signal, heading, name } = asking;
  const { style } = prompter;
  const replies: Record<string, string> = {};
  prompter.say(heading);
  for (const { question, options, multiple } of questions) {
    const menu = numbered(
      options.map(({ label }) => label),
      String,
    ).map((entry, index) => ({
      ...entry,
      label: [entry.label, options[index]?.description].filter(Boolean).join(": "),
    }));
    const hint = `Type ${multiple ? "one or more of these, with commas between" : "one of these"}, or your own answer.`;
    prompter.say([quote(question, style), menuLines(menu, style), style.dim(hint)].join("\n"));
    const read = (typed: string): string | undefined => {
      const picked = (multiple ? typed.split(",") : [typed]).map((word) => pick(menu, word.trim()));
      return picked.includes(undefined) ? typed || undefined : picked.join(", ");
    };
    const reply = await prompter.until(`${style.magenta(name)} › `, read, hint, signal);
    if (reply === undefined) return undefined;
    replies[question] = reply;
  }
  return { decision: "approve", replies };
}
