// Credentials that nobody declared, told by how they are written. For text that is about to be shown to others.
import { credentialsIn } from "./credentials.ts";

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY.*?(-----END [A-Z ]*-----|$)/gs;
/** Not before a plain word, as in "Basic authentication". */
const SCHEME = /\b([Bb]earer|[Bb]asic|BEARER|BASIC) +(?![A-Z]?[a-z]{1,16}\.?(?:\s|$))[\w.~+/=-]{8,}/g;
/** `name=value`, `"name": "value"` and `--name value`. The value is only looked at, since it may hold the next name. */
const NAMED_VALUE =
  /(?<![\w-])(?:([\w-]{1,64})\\?["']? ?[:=] ?|--([\w-]{1,64}) )(?=\\?"([^"\\\n]{1,999})|'([^'\n]{1,999})|([^\s,;&"']{1,999}))/g;

/** Masks private keys and the values of `Authorization` headers. */
export function maskByShape(text: string): string {
  return text.replace(PRIVATE_KEY, "***").replace(SCHEME, "$1 ***");
}

/** The values in a text that follow a credential's name. */
export function namedCredentialsIn(text: string): string[] {
  return [...text.matchAll(NAMED_VALUE)].flatMap(([, name, flag = "", double, single, bare = ""]) =>
    credentialsIn((name ?? flag).replaceAll("-", "_"), double ?? single ?? bare),
  );
}
