import { quote } from "../diagnostics/reporter.ts";
import { LIMITS } from "../limits.ts";
import type { Expression, Operator, Reference } from "../model.ts";
import type { Excerpt } from "../syntax/excerpt.ts";
import { bind, isName, matchAt, readMention, reportUnknown, type Scope } from "./references.ts";

const EQUALITY = /[=!]==?/y;
/** From the loosest binding to the tightest. */
const LEVELS = [/\|\|/y, /&&/y, EQUALITY, /[<>]=?/y];
const NUMBER = /-?\d+(?:\.\d+)?(?![\w\u00a1-\uffff.-])/y;
const STRING = /'[^'\\]*(?:\\[^][^'\\]*){0,5000}'|"[^"\\]*(?:\\[^][^"\\]*){0,5000}"/y;
const WORDS = new Map<string, boolean | null>([
  ["true", true],
  ["false", false],
  ["null", null],
]);
const STATUSES = ["succeeded", "failed", "skipped", "blocked", "cancelled", "interrupted"];
const ESCAPES: Record<string, string> = { n: "\n", t: "\t" };
const GRAMMAR = "An expression has references, 'text', numbers, [lists], == != < <= > >= && || !, and contains(a, b).";

/** `undefined` once a mistake has been reported. */
export function readExpression(excerpt: Excerpt, scope: Scope): Expression | undefined {
  return new ExpressionReader(excerpt, scope).read();
}

export function referencesIn(expression: Expression): Reference[] {
  switch (expression.type) {
    case "literal":
      return [];
    case "reference":
      return [expression.reference];
    case "list":
      return expression.items.flatMap(referencesIn);
    case "not":
      return referencesIn(expression.operand);
    case "binary":
      return [...referencesIn(expression.left), ...referencesIn(expression.right)];
    case "contains":
      return [...referencesIn(expression.whole), ...referencesIn(expression.part)];
  }
}

const NOTHING: Expression = { type: "literal", value: null };

class ExpressionReader {
  readonly #excerpt: Excerpt;
  readonly #text: string;
  readonly #scope: Scope;
  #at = 0;
  #parts = 0;
  #malformed = false;
  #unbound = false;

  constructor(excerpt: Excerpt, scope: Scope) {
    this.#excerpt = excerpt;
    this.#text = excerpt.text;
    this.#scope = scope;
  }

  read(): Expression | undefined {
    const expression = this.#binary(0);
    this.#take(/\s*/y);
    if (this.#at < this.#text.length) this.#unexpected();
    return this.#malformed || this.#unbound ? undefined : expression;
  }

  #binary(level: number): Expression {
    const operators = LEVELS[level];
    if (!operators) return this.#operand();
    let left = this.#binary(level + 1);
    for (let operator = this.#part(operators); operator; operator = this.#part(operators)) {
      const right = this.#binary(level + 1);
      if (operators === EQUALITY) {
        this.#checkStatus(left, right);
        this.#checkStatus(right, left);
      }
      left = { type: "binary", operator: operator.slice(0, 2) as Operator, left, right };
    }
    return left;
  }

  /** `test.status == 'success'` is never true, so it would quietly skip a cell or spend every round of a loop. */
  #checkStatus(one: Expression, other: Expression): void {
    if (one.type !== "reference" || other.type !== "literal" || typeof other.value !== "string") return;
    const { reference } = one;
    if (reference.to !== "cell" || reference.field !== "status" || reference.path.length > 0) return;
    if (STATUSES.includes(other.value) || other.value === reference.fallback) return;
    const fix = `A cell that has ended is one of ${STATUSES.map((status) => `'${status}'`).join(", ")}.`;
    this.#scope.report.error("bad-expression", reference.span, `No cell has the status ${quote(other.value)}.`, fix);
  }

  #operand(): Expression {
    if (this.#part(/!(?!=)/y)) return { type: "not", operand: this.#operand() };
    if (this.#part(/\(/y)) return this.#closed(this.#binary(0), /\)/y, "`)`");
    if (this.#part(/contains\s*\(/y)) {
      const whole = this.#closed(this.#binary(0), /,/y, "a comma and a second value");
      return this.#closed({ type: "contains", whole, part: this.#binary(0) }, /\)/y, "`)`");
    }
    if (this.#part(/\[/y)) {
      const items: Expression[] = [];
      while (!this.#take(/\]/y)) {
        items.push(this.#binary(0));
        if (!this.#take(/,/y)) return this.#closed({ type: "list", items }, /\]/y, "`]`");
      }
      return { type: "list", items };
    }
    const number = this.#take(NUMBER);
    if (number) return { type: "literal", value: Number(number) };
    const string = this.#take(STRING);
    return string ? this.#string(string) : this.#reference();
  }

  #string(quoted: string): Expression {
    const [, head] = /(?<!\\)\$\{?([\w-]+)/.exec(quoted) ?? [];
    if (head !== undefined && (isName(head, this.#scope) || this.#scope.ids.has(head))) {
      this.#at -= quoted.length;
      this.#fail(
        "References are not replaced inside quotes.",
        `Write ${quote(head)} without quotes or \`$\`, or \`\\$\` to mean the text.`,
        quoted.length,
      );
    }
    const value = quoted.slice(1, -1).replace(/\\([nt\\'"$])/g, (_, letter: string) => ESCAPES[letter] ?? letter);
    return { type: "literal", value };
  }

  #reference(): Expression {
    const start = this.#at;
    // `$name` and `${name}` can mean nothing else.
    const sigil = this.#take(/\$\{?/y);
    const mention = readMention(this.#text, this.#at);
    if (!mention || mention.head.startsWith("-")) return this.#unexpected();
    if (this.#text[mention.end] === "(")
      return this.#fail("The only function is `contains`.", GRAMMAR, mention.end - start);
    this.#at = mention.end;
    const word = WORDS.get(mention.head);
    if (word !== undefined && !sigil && mention.path.length === 0) return { type: "literal", value: word };
    const fallback = sigil === "${" ? this.#take(/:-[^}]*/y)?.slice(2) : undefined;
    if (sigil === "${") this.#closed(NOTHING, /\}/y, "`}`");

    const span = this.#excerpt.locate(start, this.#at);
    const reference = bind(mention, this.#text.slice(start, this.#at), span, this.#scope);
    if (reference)
      return { type: "reference", reference: fallback === undefined ? reference : { ...reference, fallback } };
    if (!this.#malformed) reportUnknown(mention, span, this.#scope, `write ${quote(`'${mention.head}'`)}`);
    this.#unbound = true;
    return NOTHING;
  }

  #closed(expression: Expression, closer: RegExp, wanted: string): Expression {
    if (this.#take(closer)) return expression;
    return this.#at < this.#text.length
      ? this.#unexpected()
      : this.#fail(`The expression ends before ${wanted}.`, `Add ${wanted}.`, 0);
  }

  #take(pattern: RegExp): string | undefined {
    while (this.#at < this.#text.length && this.#text.charCodeAt(this.#at) <= 32) this.#at++;
    const taken = matchAt(pattern, this.#text, this.#at);
    this.#at += taken?.length ?? 0;
    return taken;
  }

  /** Takes something that makes the tree deeper. */
  #part(pattern: RegExp): string | undefined {
    const taken = this.#take(pattern);
    if (!taken || ++this.#parts <= LIMITS.expressionParts) return taken;
    this.#fail(
      `An expression can hold at most ${LIMITS.expressionParts} operators and brackets.`,
      "Work it out in a shell cell.",
      0,
    );
    return undefined;
  }

  #unexpected(): Expression {
    const found = matchAt(/\w+|\S/uy, this.#text, this.#at);
    if (found === undefined) return this.#fail("The expression ends where a value should be.", GRAMMAR, 0);
    return this.#fail(`The expression cannot have ${quote(found)} here.`, adviseOn(found), found.length);
  }

  /** Reports the first mistake only, and skips to the end, which ends every loop. */
  #fail(message: string, fix: string, length: number): Expression {
    if (!this.#malformed)
      this.#scope.report.error("bad-expression", this.#excerpt.locate(this.#at, this.#at + length), message, fix);
    this.#malformed = true;
    this.#at = this.#text.length;
    return NOTHING;
  }
}

function adviseOn(found: string): string {
  if (found === "=") return "Compare with `==`.";
  if (found === "and" || found === "&") return "Write `&&`.";
  if (found === "or" || found === "|") return "Write `||`.";
  if (found === "'" || found === '"') return "Close the quotes.";
  if (found === ",") return "Write a list as `['a', 'b']`.";
  return "+-*/%".includes(found) ? "There is no arithmetic: work it out in a shell cell." : GRAMMAR;
}
