import * as z from "zod/mini";
import { bodyOf } from "../edits/body.ts";
import type { Cell, Pipeline } from "../model.ts";
import { parsePipeline } from "../parse.ts";
import { checkShape, type Conversion, type Converted } from "./conversion.ts";

const VERSION = 1;

const Exported = z.object({ lanebook: z.number(), source: z.string(), cells: z.optional(z.unknown()) });

function described(pipeline: Pipeline, cell: Cell): unknown {
  const { id, kind, title, syntax, edges, children } = cell;
  return {
    id,
    kind,
    title,
    options: Object.fromEntries(syntax.attributes.map(({ name, text }) => [name, text ?? true])),
    edges,
    ...(children.length > 0
      ? { cells: children.map((child) => described(pipeline, child)) }
      : { body: bodyOf(pipeline, cell) }),
  };
}

const cellsOf = (pipeline: Pipeline): unknown => pipeline.cells.map((cell) => described(pipeline, cell));

/** `source` is the document, byte for byte. The rest is what it means, for programs to read. */
export function exportJson(pipeline: Pipeline, name: string): Converted {
  const { frontmatter, source } = pipeline;
  const exported = {
    lanebook: VERSION,
    name: frontmatter.name ?? name,
    description: frontmatter.description,
    inputs: Object.fromEntries(
      [...frontmatter.inputs].map(([input, declared]) => [input, { ...declared, span: undefined }]),
    ),
    variables: Object.fromEntries(frontmatter.variables),
    secrets: frontmatter.secrets.map((secret) => secret.name),
    cells: cellsOf(pipeline),
    source,
  };
  return { text: `${JSON.stringify(exported, null, 2)}\n`, notices: [] };
}

export function importJson(json: unknown): Conversion {
  const checked = checkShape(Exported, json);
  if ("errors" in checked) return checked;
  const { lanebook, source, cells } = checked.value;
  if (lanebook > VERSION) return { errors: [`it is of version ${lanebook}, from a newer Lanebook`] };
  const agree = cells === undefined || JSON.stringify(cells) === JSON.stringify(cellsOf(parsePipeline(source)));
  return { text: source, notices: agree ? [] : ["Its `cells` differ from its `source`, and only `source` is read."] };
}
