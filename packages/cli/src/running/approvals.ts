import type { RunSettings } from "@lanebook/engine";
import { signed, type Refusal } from "@lanebook/kernel";
import { refuse } from "../command.ts";

/** From each `--approve ID[=CHOICE]`. */
export function advanceApprovals(given?: string[]): RunSettings["approvals"] {
  const entries = given?.map((text) => {
    const [id = "", ...rest] = text.split("=");
    const choice = rest.length > 0 ? rest.join("=") : undefined;
    return [id, signed({ decision: "approve", choice, inAdvance: true })] as const;
  });
  return entries && Object.fromEntries(entries);
}

/** A guard against accidents only: a cell runs as the user, and can unset the variable. */
export function refuseInsideCell(what: string, since = "an approval is for a person to answer"): Refusal | undefined {
  if (!process.env.LANEBOOK_RUN) return undefined;
  const message = `${what} cannot be used inside a cell, since ${since}`;
  return refuse("inside-cell", message, "Do it from your own terminal, or in the notebook.");
}
