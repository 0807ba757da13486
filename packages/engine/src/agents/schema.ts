import type { AiTask, Outcome } from "../run/task.ts";

type Schema = Record<string, unknown>;

/** What a cell asks of its answer, with any schema file read. */
export type Shape = Pick<AiTask, "outputs" | "critic"> & { schema?: Schema };

const ANY_VALUE = { anyOf: ["string", "number", "boolean", "array", "object"].map((type) => ({ type })) };

const REVIEW = {
  verdict: { type: "string", enum: ["accept", "revise"], description: "accept only if the work needs no change" },
  note: { type: "string", description: "What must change, or why the work is accepted" },
};

/** The answer arrives as a tool's input, which must be an object. Any other value travels inside one. */
const isWrapped = ({ schema }: Shape): boolean =>
  schema !== undefined && schema.type !== "object" && !("properties" in schema);

/** Points a schema's references to itself at its place in the wrapper. Its definitions stay at the top. */
function movedInside(schema?: Schema): Schema {
  return JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
    key === "$ref" && typeof value === "string"
      ? value.replace(/^#(?=$|\/(?!(\$defs|definitions)\/))/, "#/properties/value")
      : value,
  ) as Schema;
}

function withFields(schema: Schema, fields: Schema): Schema {
  if (Object.keys(fields).length === 0) return { ...schema, type: "object" };
  const required = Array.isArray(schema.required) ? schema.required : [];
  return {
    ...schema,
    type: "object",
    properties: { ...Object(schema.properties), ...fields },
    required: [...new Set([...required, ...Object.keys(fields)])],
  };
}

/** The JSON Schema that the CLI checks the answer against, if the cell asks for any shape. */
export function answerSchema(shape: Shape): Schema | undefined {
  if (!shape.schema && !shape.outputs && !shape.critic) return undefined;
  // The CLI's validator knows one draft, and refuses a schema that names another.
  const {
    $schema: _draft,
    $defs,
    definitions,
    ...own
  } = isWrapped(shape) ? movedInside(shape.schema) : (shape.schema ?? {});
  const fields = {
    ...(isWrapped(shape) && { value: own }),
    ...Object.fromEntries((shape.outputs ?? []).map((name) => [name, ANY_VALUE])),
    ...(shape.critic && REVIEW),
  };
  return withFields({ ...(!isWrapped(shape) && own), $defs, definitions }, fields);
}

export function readAnswer(shape: Shape, structured: unknown): Pick<Outcome, "output" | "verdict" | "note"> {
  const { value, verdict, note } = Object(structured);
  return {
    output: { text: JSON.stringify(isWrapped(shape) ? value : structured), json: true },
    ...(shape.critic && { verdict, note }),
  };
}
