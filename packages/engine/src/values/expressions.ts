import type { Expression, Operator, Reference } from "@lanebook/document";
import { excerpt, Gap, isGap, isNumber, numberOf, parseJson, textOf, type Value } from "./value.ts";

type Read = (reference: Reference) => Value | Gap;

/** A gap anywhere that is looked at is the answer. `&&` and `||` look at their right side only if they must. */
export function evaluate(expression: Expression, read: Read): Value | Gap {
  const all = (parts: Expression[], combine: (values: Value[]) => Value | Gap): Value | Gap => {
    const values = parts.map((part) => evaluate(part, read));
    return values.find(isGap) ?? combine(values as Value[]);
  };
  switch (expression.type) {
    case "literal":
      return expression.value;
    case "reference":
      return read(expression.reference);
    case "list":
      return all(expression.items, (values) => values);
    case "not":
      return all([expression.operand], ([value = null]) => !isTrue(value));
    case "contains":
      return all([expression.whole, expression.part], ([whole = null, part = null]) => contains(whole, part));
    case "binary": {
      const { operator, left, right } = expression;
      if (operator !== "&&" && operator !== "||")
        return all([left, right], ([a = null, b = null]) => compare(operator, a, b));
      const first = test(left, read);
      return isGap(first) || first === (operator === "||") ? first : test(right, read);
    }
  }
}

export function test(expression: Expression, read: Read): boolean | Gap {
  const value = evaluate(expression, read);
  return isGap(value) ? value : isTrue(value);
}

/** Nearly every value is text, so the text of a false thing is false too. */
function isTrue(value: Value): boolean {
  return !["", "false", "null", "[]"].includes(textOf(value).trim()) && numberOf(value) !== 0;
}

function equal(a: Value, b: Value): boolean {
  if (textOf(a) === textOf(b)) return true;
  if (!isNumber(a) && !isNumber(b)) return false;
  const number = numberOf(a);
  // Two long ids can round to one number.
  return number !== undefined && number === numberOf(b) && Math.abs(number) <= Number.MAX_SAFE_INTEGER;
}

function compare(operator: Exclude<Operator, "&&" | "||">, a: Value, b: Value): boolean | Gap {
  if (operator === "==" || operator === "!=") return equal(a, b) === (operator === "==");
  const [x, y] = [numberOf(a), numberOf(b)];
  if (x !== undefined && y !== undefined) return ordered(operator, x, y);
  if (typeof a === "string" && typeof b === "string" && x === undefined && y === undefined)
    return ordered(operator, a, b);
  return new Gap("refused", `${excerpt(x === undefined ? a : b)} is not a number, so ${operator} cannot compare it`);
}

function ordered<Side extends string | number>(operator: Operator, a: Side, b: Side): boolean {
  return a === b ? operator.endsWith("=") : a < b === operator.startsWith("<");
}

function contains(whole: Value, part: Value): boolean {
  const list = typeof whole === "string" && whole.startsWith("[") ? parseJson(whole) : whole;
  return Array.isArray(list) ? list.some((member) => equal(member, part)) : textOf(whole).includes(textOf(part));
}
