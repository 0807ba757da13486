export const LIMITS = {
  documentBytes: 10 * 1024 * 1024,
  cells: 20_000,
  nesting: 16,
  /** `needs=all` on every cell would otherwise make edges grow with the square of the cells. */
  edges: 1_000_000,
  openingLineLength: 10_000,
  /** For one frontmatter or options fence. */
  yamlLength: 1024 * 1024,
  /** Operators and brackets in one expression, which bounds the depth of its tree. */
  expressionParts: 500,
  /** Errors that are listed, and as many warnings. */
  diagnostics: 1000,
} as const;
