import { bodyLocator, type Cell, type Diagnostic, type Pipeline, type Reference, type Span } from "@lanebook/document";

/** What the parser found in a text, by offsets in that text. */
export interface Annotations {
  references: (Span & { reference: Reference })[];
  problems: Diagnostic[];
}

/** `locate` turns an offset of the source into one of the text. What falls outside the text is left out. */
export function annotate(
  references: Reference[],
  problems: Diagnostic[],
  locate: (offset: number) => number | undefined,
): Annotations {
  function located(span: Span): Span[] {
    const [start, end] = [locate(span.start), locate(span.end)];
    return start === undefined || end === undefined ? [] : [{ start, end }];
  }
  return {
    references: references.flatMap((reference) => located(reference.span).map((span) => ({ ...span, reference }))),
    problems: problems.flatMap((problem) => located(problem.span).map((span) => ({ ...problem, span }))),
  };
}

export function annotationsInBody(pipeline: Pipeline, cell: Cell, hasProblems: boolean): Annotations {
  return annotate(cell.references, hasProblems ? pipeline.diagnostics : [], bodyLocator(pipeline, cell));
}
