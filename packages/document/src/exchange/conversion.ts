import type * as z from "zod/mini";

/** `notices` names each place where the result behaves differently from what it was made of. */
export interface Converted {
  text: string;
  notices: string[];
  /** The names of the sub-pipelines that it calls. */
  calls?: string[];
}

export interface Unconvertible {
  errors: string[];
}

export type Conversion = Converted | Unconvertible;

export function checkShape<Shape>(schema: z.ZodMiniType<Shape>, json: unknown): { value: Shape } | Unconvertible {
  const checked = schema.safeParse(json);
  if (checked.success) return { value: checked.data };
  const errors = checked.error.issues.map((issue) => {
    const place = issue.path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`)).join("");
    const wanted =
      "values" in issue
        ? `one of ${issue.values.join(", ")}`
        : "expected" in issue
          ? `of type ${issue.expected}`
          : "valid";
    return `${place.slice(1) || "the file"} must be ${wanted}`;
  });
  return { errors };
}

/** Text that is to stay text in a prompt or a question, where a `$` could start a reference. */
export function literally(text: string): string {
  return text.replaceAll(/\$(?=[{A-Za-z_])/g, "\\$");
}

/** Text that is to stay prose, where colons could start a cell. */
export function asProse(text: string): string {
  return text.replaceAll(/^( *)(?=::|```|~~~|<!--)/gm, "$1\\");
}

/** A prompt may end inside a code fence, which would hide its cell's closing line. */
export function withFencesClosed(text: string): string {
  let open: string | undefined;
  for (const [, marker = "", rest = ""] of text.matchAll(/^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)/gm)) {
    if (open === undefined) open = marker;
    else if (marker.startsWith(open) && rest.trim() === "") open = undefined;
  }
  return open === undefined ? text : `${text}\n${open}`;
}
