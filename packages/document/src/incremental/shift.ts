import type { Cell, CellSyntax, Expression, Fence, Options, Reference, Script, Span, Template } from "../model.ts";

/** Copies of what lies below an edit, at their new offsets. Written out by field, which is several times faster. */
export class Shift {
  /** Where the edited block started and ended before the edit. */
  readonly #edited: Span;
  readonly #by: number;

  constructor(edited: Span, by: number) {
    this.#edited = edited;
    this.#by = by;
  }

  /** A span around the edited block grows, and one below it moves. */
  span(span: Span): Span {
    if (span.end <= this.#edited.start) return span;
    return { start: span.start < this.#edited.end ? span.start : span.start + this.#by, end: span.end + this.#by };
  }

  /** Without its children, which the caller has. */
  cell(cell: Cell, children: Cell[]): Cell {
    const moved: Cell & Record<keyof Cell, unknown> = {
      id: cell.id,
      kind: cell.kind,
      title: cell.title,
      index: cell.index,
      parent: cell.parent,
      children,
      options: cell.options,
      lateOptions: cell.lateOptions,
      script: cell.script,
      text: cell.text,
      references: cell.references,
      edges: cell.edges,
      handler: cell.handler,
      review: cell.review,
      definition: cell.definition,
      span: this.span(cell.span),
      syntax: this.#syntax(cell.syntax),
    };
    if (cell.references.length === 0 && !cell.options.until && !cell.options.setup) return moved;
    moved.references = cell.references.map((each) => this.#reference(each));
    moved.options = this.#options(cell.options);
    moved.script = cell.script && this.#script(cell.script);
    moved.text = cell.text && this.#template(cell.text);
    moved.lateOptions = {};
    for (const [name, template] of Object.entries(cell.lateOptions)) moved.lateOptions[name] = this.#template(template);
    return moved;
  }

  #syntax(syntax: CellSyntax): CellSyntax {
    return {
      form: syntax.form,
      indent: syntax.indent,
      opening: this.span(syntax.opening),
      colons: this.span(syntax.colons),
      kind: this.span(syntax.kind),
      title: syntax.title && this.span(syntax.title),
      attributeList: syntax.attributeList && this.span(syntax.attributeList),
      id: syntax.id && this.span(syntax.id),
      attributes: syntax.attributes.map((each) => ({
        name: each.name,
        text: each.text,
        place: each.place,
        span: this.span(each.span),
        key: this.span(each.key),
        value: each.value && this.span(each.value),
      })),
      optionsFence: syntax.optionsFence && this.#fence(syntax.optionsFence),
      inner: syntax.inner && this.span(syntax.inner),
      body: syntax.body && this.span(syntax.body),
      code: syntax.code && this.#fence(syntax.code),
      closing: syntax.closing && this.span(syntax.closing),
    };
  }

  #fence({ span, marker, language, content, indent }: Fence): Fence {
    return {
      span: this.span(span),
      marker: this.span(marker),
      language: this.span(language),
      content: this.span(content),
      indent,
    };
  }

  #options(options: Options): Options {
    const moved = { ...options };
    for (const name of ["if", "over", "until"] as const)
      if (options[name]) moved[name] = this.#expression(options[name]);
    for (const name of ["ready", "setup"] as const) if (options[name]) moved[name] = this.#script(options[name]);
    if (options.stdin) moved.stdin = this.#reference(options.stdin);
    return moved;
  }

  #reference(reference: Reference): Reference {
    return { ...reference, span: this.span(reference.span) };
  }

  #template(template: Template): Template {
    return template.map((part) => (typeof part === "string" ? part : this.#reference(part)));
  }

  #script(script: Script): Script {
    return {
      ...script,
      variables: script.variables.map(({ name, reference }) => ({ name, reference: this.#reference(reference) })),
    };
  }

  #expression(expression: Expression): Expression {
    switch (expression.type) {
      case "literal":
        return expression;
      case "reference":
        return { ...expression, reference: this.#reference(expression.reference) };
      case "list":
        return { ...expression, items: expression.items.map((item) => this.#expression(item)) };
      case "not":
        return { ...expression, operand: this.#expression(expression.operand) };
      case "binary":
        return { ...expression, left: this.#expression(expression.left), right: this.#expression(expression.right) };
      case "contains":
        return { ...expression, whole: this.#expression(expression.whole), part: this.#expression(expression.part) };
    }
  }
}
