import { zValidator } from "@hono/zod-validator";
import { HTTPException } from "hono/http-exception";
import { type $ZodError, type $ZodType, prettifyError } from "zod/v4/core";

function refuseInvalid(result: { success: true } | { success: false; error: Pick<$ZodError, "issues"> }): void {
  if (!result.success) throw new HTTPException(400, { message: prettifyError(result.error) });
}

/** Checks the JSON body, which the route then reads with `c.req.valid("json")`. */
export const jsonBody = <Schema extends $ZodType>(schema: Schema) =>
  zValidator("json", schema, (result) => refuseInvalid(result));

/** Checks the query, which the route then reads with `c.req.valid("query")`. */
export const query = <Schema extends $ZodType>(schema: Schema) =>
  zValidator("query", schema, (result) => refuseInvalid(result));
