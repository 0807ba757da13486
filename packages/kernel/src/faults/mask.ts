import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { credentialsIn } from "../secrets/credentials.ts";
import { maskBytes, spellingsOf } from "../secrets/masking.ts";
import { readDotEnv, secretsSeen } from "../secrets/secrets.ts";
import { maskByShape, namedCredentialsIn } from "../secrets/written.ts";

/** A shorter value in `.env` is a port or a switch, unless its name says otherwise. */
const SHORTEST_FROM_DOTENV = 8;

/** Each kernel's token and every webhook's secret have this shape, so those of other processes are masked too. */
const OUR_SECRETS = /[\da-f]{48,}/g;

/** Makes a fault's text fit to be kept and shown to others. */
export function maskFault(text: string, project?: string): string {
  const shaped = maskByShape(text).replace(OUR_SECRETS, "***");
  const secrets = new Set([
    ...secretsSeen,
    ...secretsAround(project),
    ...namedCredentialsIn(shaped),
    ...credentialsIn("", shaped),
  ]);
  const patterns = [...secrets].flatMap(spellingsOf).map((spelling) => Buffer.from(spelling));
  return withoutHome(maskBytes(Buffer.from(shaped), patterns, { more: false }).bytes.toString());
}

function secretsAround(project: string | undefined): string[] {
  const dotEnv = project === undefined ? {} : readDotEnv(project);
  return [
    ...[dotEnv, process.env].flatMap(Object.entries).flatMap(([name, value]) => credentialsIn(name, value ?? "")),
    ...Object.values(dotEnv).filter((value = "") => value.length >= SHORTEST_FROM_DOTENV),
  ].filter((secret) => secret !== undefined);
}

function withoutHome(text: string): string {
  const home = homedir().replace(/\/+$/, "");
  if (!home) return text;
  const folders = existsSync(home) ? [realpathSync.native(home), home] : [home];
  const spellings = folders.flatMap((folder) => [folder, encodeURI(folder), encodeURIComponent(folder)]);
  const escaped = spellings.map((spelling) => RegExp.escape(spelling));
  return text.replace(new RegExp(`(${escaped.join("|")})(?![\\w-])`, "g"), "~");
}
