import { codeFrame, positionAt } from "@lanebook/document";
import type { Problem } from "@lanebook/kernel";
import { inert } from "./inert.ts";
import { shownPath } from "./paths.ts";
import type { Style } from "./style.ts";

/** `file:line:column: severity: message`, which editors can follow, then the code and the fix. */
export function describeProblem({ severity, message, fix, at }: Problem, style: Style): string {
  const paint = severity === "error" ? style.red : style.yellow;
  const lines = [`${paint(`${severity}:`)} ${indent(inert(message)).trimStart()}`];
  if (at) {
    const { line, column } = positionAt(at.source, at.span.start);
    lines[0] = `${style.bold(`${shownPath(at.path)}:${line}:${column}:`)} ${lines[0]}`;
    lines.push(indent(inert(codeFrame(at.source, at.span)).replace(/\^+$/, paint)));
  }
  if (fix) lines.push(indent(`${style.cyan("fix:")} ${inert(fix)}`));
  return lines.join("\n");
}

const indent = (text: string): string => text.replace(/^/gm, "  ");

export function describeProblems(problems: Problem[], style: Style): string {
  return problems.map((problem) => describeProblem(problem, style)).join("\n\n");
}

export function reportProblem({ at, ...problem }: Problem): object {
  return { ...problem, ...(at && { file: at.path, ...positionAt(at.source, at.span.start) }) };
}
