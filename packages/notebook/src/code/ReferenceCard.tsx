import type { Cell, Reference } from "@lanebook/document";
import { type CSSProperties, type ReactNode, useEffect, useState } from "react";
import { createPortal } from "react-dom";
import { useDocument } from "../document/context.ts";
import type { OpenDocument } from "../document/store.ts";
import { referenceValue } from "../runs/index.ts";

const DELAY_MS = 250;
const SHOWN_LENGTH = 2000;

interface Card {
  origin: string;
  value: string | undefined;
  position: CSSProperties;
}

function originOf(doc: OpenDocument, reference: Reference): string {
  const { byId, frontmatter } = doc.getState().pipeline;
  if (reference.to === "cell")
    return `The ${reference.field} of ${byId.get(reference.id)?.title ?? `#${reference.id}`}`;
  const input = frontmatter.inputs.get(reference.name);
  if (input) return input.description ? `Input: ${input.description}` : "Input";
  return frontmatter.variables.has(reference.name) ? "Variable" : "From the container around";
}

function cardFor(doc: OpenDocument, element: HTMLElement): Card | undefined {
  const { byId } = doc.getState().pipeline;
  const matches = ({ text }: Reference): boolean => text === element.dataset.reference;
  const around = byId.get(element.closest<HTMLElement>("[data-cell-id]")?.dataset.cellId ?? "");
  const cell: Cell | undefined = around ?? [...byId.values()].find(({ references }) => references.some(matches));
  const reference = cell?.references.find(matches);
  if (!reference) return undefined;
  const { left, top, bottom } = element.getBoundingClientRect();
  return {
    origin: originOf(doc, reference),
    value: referenceValue(doc, reference, cell),
    position: {
      left: Math.min(left, innerWidth - 320),
      ...(bottom < innerHeight * 0.6 ? { top: bottom + 6 } : { bottom: innerHeight - top + 6 }),
    },
  };
}

/** Shows the present value of the reference under the pointer, in static markup and in editors alike. */
export function ReferenceCard(): ReactNode {
  const doc = useDocument();
  const [card, setCard] = useState<Card>();
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    const follow = ({ type, target }: Event): void => {
      clearTimeout(timer);
      setCard(undefined);
      const element =
        type === "mouseover" && target instanceof Element && target.closest<HTMLElement>("[data-reference]");
      if (element) timer = setTimeout(() => setCard(cardFor(doc, element)), DELAY_MS);
    };
    const stop = new AbortController();
    for (const type of ["mouseover", "keydown", "wheel"])
      addEventListener(type, follow, { signal: stop.signal, passive: true });
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [doc]);
  if (!card) return null;
  const { origin, value, position } = card;
  return createPortal(
    <div className="popup reference-card" role="tooltip" style={position}>
      <div className="muted">{origin}</div>
      {value ? <pre>{value.slice(0, SHOWN_LENGTH)}</pre> : <em>{value === "" ? "Empty" : "No value to show yet"}</em>}
    </div>,
    document.body,
  );
}
