/** Long work that pauses now and then. The engine has no clock, so what a pause is for is up to the caller. */
export type InParts<Outcome> = Generator<void, Outcome>;

export function completed<Outcome>(work: InParts<Outcome>): Outcome {
  let part = work.next();
  while (!part.done) part = work.next();
  return part.value;
}
