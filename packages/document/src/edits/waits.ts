import type { Attribute, Cell, CellId, Condition, Pipeline } from "../model.ts";
import { parseList } from "../values/scalars.ts";
import { writeId } from "./names.ts";
import { removeAttribute, setOption } from "./options.ts";
import { mentionsIn } from "./mentions.ts";
import type { Patch } from "./patch.ts";
import { EditSeries } from "./series.ts";

/** The edges into a cell that its `needs` and `on` can spell. */
export type Waits = Map<CellId, Condition>;

export type Rewiring =
  | {
      patches: Patch[];
      /** The cell that was added, or whose edges were changed. */
      cell: CellId;
      /** What else comes of it by the rules of the format, to tell the person. */
      notes: string[];
    }
  | { refused: string };

/** To an ordinary cell, waiting for a handler above it is the same as needing that handler. */
export function waitsOf({ edges, handler }: Cell): Waits {
  const spelled = edges.filter(({ why, on }) => on !== undefined || (why === "handler" && !handler));
  return new Map(spelled.map(({ from, on = "success" }) => [from, on]));
}

const isSame = (a: Waits, b: Waits): boolean => a.size === b.size && [...a].every(([id, on]) => b.get(id) === on);

const needsOf = ({ syntax }: Cell): Attribute | undefined => syntax.attributes.find(({ name }) => name === "needs");

const needsAll = (cell: Cell): boolean => parseList(needsOf(cell)?.text ?? "").some((item) => /^all\b(?!-)/.test(item));

export const nameOf = (cell: Cell | undefined): string => `“${cell?.title ?? cell?.id}”`;

/** The `on` that leaves the fewest conditions to be spelled edge by edge. */
function sharedCondition({ options: { on = "success" } }: Cell, waits: Waits): Condition {
  const [first, ...others] = new Set(waits.values());
  if (first === undefined) return on === "always" ? on : "success";
  return others.length === 0 ? first : on;
}

function writeNeeds(pipeline: Pipeline, cell: Cell, waits: Waits): Patch[] {
  const shared = cell.options.on ?? "success";
  const items = [...waits].map(([id, on]) => (on === shared ? id : `${id}:${on}`));
  return setOption(pipeline, cell, "needs", items.join(",") || "none");
}

/**
 * A change to a document's graph. Most edges are implied by where cells stand, so nearly any edit would move some.
 * This writes down the `needs` of each cell that would otherwise end up with edges that nobody asked for.
 */
export class Rewirer extends EditSeries {
  /** The document as it was, but with every id written down, so that no id shifts during the edit. */
  readonly before: Pipeline;
  readonly #unwritten: CellId[];
  readonly #wanted = new Map<CellId, Waits>();

  constructor(pipeline: Pipeline) {
    super(pipeline);
    const unwritten = [...pipeline.byId.values()].filter(({ syntax, title }) => !syntax.id && !title);
    this.#unwritten = unwritten.map(({ id }) => id);
    this.apply(unwritten.map((cell) => writeId(pipeline, cell, cell.id)));
    this.before = this.pipeline;
  }

  /** Asks for a cell to have exactly these edges. */
  want(id: CellId, waits: Waits): void {
    this.#wanted.set(id, waits);
  }

  finish(subject: CellId, notes: string[] = []): Rewiring {
    for (const [id, waits] of this.#wanted) {
      this.#edit(id, (pipeline, cell) => {
        const on = sharedCondition(cell, waits);
        if (on === (cell.options.on ?? "success")) return [];
        return setOption(pipeline, cell, "on", on === "success" ? undefined : on);
      });
    }
    this.#dropNeeds();
    // The first pass settles which cells are handlers, which decides what the cells below them follow.
    this.#writeDiffering((cell) => this.#wanted.get(cell.id));
    this.#writeDiffering((cell) => {
      const old = this.before.byId.get(cell.id);
      return this.#wanted.get(cell.id) ?? (old && !needsAll(old) ? waitsOf(old) : undefined);
    });
    const refused = this.#fault(subject);
    if (refused) return { refused };
    const consequences = [...notes, ...this.#consequences()];
    const { index } = this.pipeline.byId.get(subject) ?? {};
    this.#unwriteIds();
    const cell = [...this.pipeline.byId.values()].find((each) => each.index === index)?.id ?? subject;
    return { patches: this.patches(), cell, notes: consequences };
  }

  #edit(id: CellId, edit: (pipeline: Pipeline, cell: Cell) => Patch[]): void {
    const cell = this.pipeline.byId.get(id);
    if (cell) this.apply(edit(this.pipeline, cell));
  }

  /** Takes `needs` away from the cells whose place in the document says the same. */
  #dropNeeds(): void {
    const removals = [...this.#wanted].flatMap(([id, waits]) => {
      const cell = this.pipeline.byId.get(id);
      return cell ? { id, waits, patches: setOption(this.pipeline, cell, "needs", undefined) } : [];
    });
    const { byId } = this.preview(removals.flatMap(({ patches }) => patches));
    this.apply(
      removals.flatMap(({ id, waits, patches }) => {
        const cell = byId.get(id);
        return cell && isSame(waitsOf(cell), waits) ? patches : [];
      }),
    );
  }

  #writeDiffering(wantedOf: (cell: Cell) => Waits | undefined): void {
    const { pipeline } = this;
    this.apply(
      [...pipeline.byId.values()].flatMap((cell) => {
        const waits = wantedOf(cell);
        return waits && !isSame(waits, waitsOf(cell)) ? writeNeeds(pipeline, cell, waits) : [];
      }),
    );
  }

  #fault(subject: CellId): string | undefined {
    const cell = this.pipeline.byId.get(subject);
    if (!cell) return "The document has errors to fix first.";
    // What is misspelled in a `needs` is in no edge, so writing that option anew would lose it.
    for (const id of this.#wanted.keys()) {
      const old = this.before.byId.get(id);
      const span = old && needsOf(old)?.span;
      const error = this.before.diagnostics.find(
        ({ code, span: { start } }) => code !== "cycle" && span && span.start <= start && start <= span.end,
      );
      if (error) return `The needs of ${nameOf(old)} must be fixed first. ${error.message}`;
    }
    const known = this.before.diagnostics.map(({ code }) => code);
    // A new cell has yet to be filled in.
    const isBlank = !this.before.byId.has(subject) && cell.children.length === 0;
    return this.pipeline.diagnostics.find(({ severity, code, span: { start } }) => {
      const isOwn = cell.span.start <= start && start <= cell.span.end && code !== "cycle" && code !== "inside-each";
      if (severity !== "error" || (isBlank && isOwn)) return false;
      const place = known.indexOf(code);
      if (place >= 0) known.splice(place, 1);
      return place < 0;
    })?.message;
  }

  /** No option spells the hold of an approval, the order of handlers, or a wait for reviewed work. */
  #consequences(): string[] {
    const name = (id: CellId): string => nameOf(this.pipeline.byId.get(id));
    const sourcesOf = ({ edges }: Cell): Set<CellId> => new Set(edges.map(({ from }) => from));
    return [...this.before.byId.values()].flatMap((old) => {
      const cell = this.pipeline.byId.get(old.id);
      if (!cell) return [];
      const [had, has, wanted] = [sourcesOf(old), sourcesOf(cell), this.#wanted.get(old.id)];
      const gained = [...has].filter((id) => !had.has(id) && !wanted?.has(id));
      const lost = wanted ? [] : [...had].filter((id) => !has.has(id));
      return [
        ...gained.map((id) => `${nameOf(cell)} now waits for ${name(id)}.`),
        ...lost.map((id) => `${nameOf(cell)} no longer waits for ${name(id)} itself.`),
      ];
    });
  }

  /** Only the ids that something names stay written. */
  #unwriteIds(): void {
    if (this.#unwritten.length === 0) return;
    const { pipeline } = this;
    const named = new Set([...mentionsIn(pipeline)].filter(({ of }) => of === "cell").map(({ name }) => name));
    this.apply(
      this.#unwritten.flatMap((id) => {
        const cell = pipeline.byId.get(id);
        const span = named.has(id) ? undefined : cell?.syntax.id;
        return cell && span ? removeAttribute(pipeline, cell, { span: { ...span, start: span.start - 1 } }) : [];
      }),
    );
  }
}
