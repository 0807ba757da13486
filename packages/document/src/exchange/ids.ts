import { isId, slug } from "../cells/ids.ts";
import { freshId } from "../edits/names.ts";
import type { CellId } from "../model.ts";

/** Gives out cell ids: another tool's own where it is fit to be one, and else one made from a title. */
export class Ids {
  readonly #taken = new Set<CellId>();

  for(given: string, title = ""): CellId {
    const id = freshId(
      this.#taken,
      isId(given) && given !== "none" && given !== "all" ? given : slug(title) || `${slug(given) || "cell"}-1`,
    );
    this.#taken.add(id);
    return id;
  }
}
