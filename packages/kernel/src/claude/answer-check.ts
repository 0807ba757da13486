import { answerSchema, type Shape } from "@lanebook/engine";

/** Gives back a structured answer that the CLI has not checked, if it has the shape that the cell asks for. */
export async function checkAnswer(shape: Shape, answer: unknown): Promise<unknown> {
  const schema = answerSchema(shape);
  if (answer === undefined || !schema) return undefined;
  const { Ajv } = await import("ajv");
  try {
    return new Ajv({ strict: false, logger: false }).validate(schema, answer) === true ? answer : undefined;
  } catch {
    // A schema that cannot be compiled vouches for nothing.
    return undefined;
  }
}
