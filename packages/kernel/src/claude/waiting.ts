/** For each step of winding down: to obey an interrupt, to report the cost, to exit. */
const GRACE_MS = 3000;

/** The promise's value, or nothing if it is late. */
export async function inGrace<Value>(promise: Promise<Value>): Promise<Value | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), GRACE_MS)));
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}
