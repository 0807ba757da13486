/** Offsets into the source exactly as given, BOM and CRLF included. `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

export interface Diagnostic {
  severity: "error" | "warning";
  code: string;
  message: string;
  fix: string;
  span: Span;
}

export type CellId = string;
export type WorkKind = "shell" | "ai" | "git" | "approval";
export type ContainerKind = "parallel" | "group" | "each" | "loop";
export type Kind = WorkKind | ContainerKind | "pipeline";
export type Condition = "success" | "failure" | "always";

export type Field = "output" | "lines" | "log" | "file" | "status" | "exit" | "note";

/** A declared input or variable, an item, `index` or `iteration`; or a field of a cell. */
export type Reference = ({ to: "name"; name: string } | { to: "cell"; id: CellId; field: Field }) & {
  /** Steps into the value as JSON. `length` on a list or text is its length. */
  path: (string | number)[];
  fallback?: string;
  /** As the author typed it, for messages. */
  text: string;
  span: Span;
};

/** Text with references. Escapes are already removed and line endings are LF. */
export type Template = (string | Reference)[];

export type Operator = "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||";

export type Expression =
  | { type: "literal"; value: string | number | boolean | null }
  | { type: "list"; items: Expression[] }
  | { type: "reference"; reference: Reference }
  | { type: "not"; operand: Expression }
  | { type: "binary"; operator: Operator; left: Expression; right: Expression }
  | { type: "contains"; whole: Expression; part: Expression };

export interface Script {
  interpreter: "bash" | "python" | "js" | "shebang";
  /** With LF endings, and each reference that bash cannot spell renamed to one of `variables`. */
  code: string;
  variables: { name: string; reference: Reference }[];
  /** Names that the code visibly exports. A sourced file can add more. */
  exported: string[];
}

/** Checked options under the names that authors type. Durations are milliseconds. */
export interface Options {
  on?: Condition;
  if?: Expression;
  "allow-failure"?: boolean;
  retry?: number;
  "retry-delay"?: number;
  timeout?: number;
  cwd?: string;
  /** Every `env.NAME`. */
  env?: Record<string, string>;
  manual?: boolean;
  "runs-on"?: string;
  cache?: boolean;
  /** Empty for `watch=none`. */
  watch?: string[];

  stdin?: Reference;
  interactive?: boolean;
  background?: boolean;
  ready?: Script;
  detach?: boolean;

  model?: string;
  agent?: string;
  effort?: "low" | "medium" | "high" | "xhigh" | "max";
  "max-turns"?: number;
  "max-tokens"?: number;
  temperature?: number;
  budget?: number;
  /** Empty for no tools at all. */
  tools?: string[];
  allow?: string[];
  permissions?: "default" | "acceptEdits" | "dontAsk" | "plan" | "auto" | "bypassPermissions";
  secrets?: string[];
  outputs?: string[];
  /** A JSON Schema, or the path of a file with one. */
  schema?: Record<string, unknown> | string;
  continue?: CellId;
  critiques?: CellId;
  rounds?: number;

  action?: "branch" | "commit" | "push" | "pull" | "merge" | "tag";
  name?: string;
  from?: string;
  paths?: string[];
  remote?: string;

  choices?: string[];
  diff?: boolean;

  src?: string;
  /** Every `with.INPUT`. */
  with?: Record<string, string>;

  concurrency?: number;
  "fail-fast"?: boolean;
  over?: Expression;
  as?: string;
  limit?: number;
  worktree?: boolean;
  setup?: Script;
  merge?: boolean;
  until?: Expression;
  max?: number;
  delay?: number;
}

/** One thing that a cell waits for. Being inside a container is not an edge. */
export interface Edge {
  from: CellId;
  /**
   * - `order`: the nearest ordinary cell above. `needs`: named by `needs`. Only these two have a condition.
   * - `handler`: a handler between this cell and the ordinary one that it follows. It never blocks another handler.
   * - `approval`: an approval above, which holds this cell back whatever its `needs`.
   * - `reference`: the cell reads it, through a reference, `stdin`, `continue` or `critiques`. `until` adds none.
   * - `final`: the cell depends on work that `from` may repeat, as its critic or as a container with `retry`.
   */
  why: "order" | "needs" | "handler" | "approval" | "reference" | "final";
  on?: Condition;
}

export interface Cell {
  id: CellId;
  /** A `git` cell with a code fence and no action keeps its kind and has a `script`. */
  kind: Kind;
  title?: string;
  /** Position among all cells of the document, a container before its children. */
  index: number;
  parent?: CellId;
  children: Cell[];
  /** Options without references, `defaults` included. */
  options: Options;
  /** Options with references, by their typed name. `resolveOptions` checks them once they have values. */
  lateOptions: Record<string, Template>;
  script?: Script;
  /** The prompt, question or git message. */
  text?: Template;
  /** Every reference in the body and the options, but for those in `until`. */
  references: Reference[];
  edges: Edge[];
  /** A side branch: it has `on=failure`, `on=always`, or an edge with such a condition. */
  handler: boolean;
  /** On a critic: the siblings that a revision repeats, in document order, the draft and the critic included. */
  review?: CellId[];
  /** Equal for two cells that do the same thing: kind, body and options, but no title, layout or children. */
  definition: string;
  /** From the opening colons to the closing ones. */
  span: Span;
  syntax: CellSyntax;
}

/** One option as it is written, on the opening line or in the options fence. */
export interface Attribute {
  /** `env.NAME` and `with.INPUT` are spelled so even where the fence nests them. */
  name: string;
  /** Unquoted but unchecked, and absent for a bare flag. A YAML list has each item on a line of its own. */
  text?: string;
  place: "line" | "fence";
  /** Key and value. */
  span: Span;
  key: Span;
  /** With its quotes, if it has any. */
  value?: Span;
}

export interface Fence {
  /** From the opening backticks to the closing ones. */
  span: Span;
  /** The opening run of backticks or tildes. */
  marker: Span;
  /** The first word after the marker. Empty, at the marker's end, when there is none. */
  language: Span;
  /** Whole lines, the last one's line ending included. */
  content: Span;
  /** Spaces before the marker, which are not part of the content's lines either. */
  indent: number;
}

/** Where each part of a cell is, for patches and messages. Spans of lines leave out indentation and line endings. */
export interface CellSyntax {
  /** A leaf has two colons, and no body or closing line. */
  form: "leaf" | "container";
  /** Columns before the opening colons. */
  indent: number;
  opening: Span;
  colons: Span;
  kind: Span;
  /** Inside the brackets. */
  title?: Span;
  /** With the braces. */
  attributeList?: Span;
  /** The id without its `#`. Absent when the id comes from the title or the position. */
  id?: Span;
  /** In the order written, without the id. */
  attributes: Attribute[];
  optionsFence?: Fence;
  /** The whole lines between the opening line and the closing one. */
  inner?: Span;
  /** `inner` less the options fence and the blank lines at each end. Empty, at the end of `inner`, when blank. */
  body?: Span;
  /** The fence that holds the script. */
  code?: Fence;
  /** The closing colons. Absent on a leaf and on an unclosed cell. */
  closing?: Span;
}

/**
 * Blocks tile the source in whole lines. Blank lines between two cells are a prose block, and a BOM belongs to the
 * first block. A container's `children` tile its `inner` lines from the end of its options fence.
 */
export type Block =
  | { type: "frontmatter" | "prose"; span: Span }
  | { type: "cell"; span: Span; cell: Cell; children: Block[] };

export interface Input {
  description?: string;
  type: "string" | "number" | "boolean";
  default?: string;
  choices?: string[];
  span: Span;
}

export interface Frontmatter {
  name?: string;
  description?: string;
  version?: string;
  estimateMs?: number;
  inputs: Map<string, Input>;
  variables: Map<string, string>;
  secrets: { name: string; span: Span }[];
  requires: { name: string; span: Span }[];
  budget?: number;
  concurrency?: number;
  triggers: { schedule?: string; webhook?: boolean };
}

/** Always complete enough to show. It may run only if no diagnostic is an error. */
export interface Pipeline {
  source: string;
  frontmatter: Frontmatter;
  /** The top level. */
  cells: Cell[];
  /** Every cell, in document order. */
  byId: Map<CellId, Cell>;
  blocks: Block[];
  /** In document order. */
  diagnostics: Diagnostic[];
}
