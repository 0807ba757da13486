import type { Outline } from "../document/outline.ts";
import { collectDefinitions, type Definitions } from "./markdown/parse.ts";

const known = new WeakMap<Outline["places"], Definitions>();

/** A link in one run of prose may be defined in any other. */
export function definitionsOf({ places }: Outline): Definitions {
  let definitions = known.get(places);
  if (!definitions) {
    definitions = collectDefinitions(
      places.filter(({ cell, node }) => !cell && node.text.includes("]:")).map(({ node }) => node.text),
    );
    known.set(places, definitions);
  }
  return definitions;
}
