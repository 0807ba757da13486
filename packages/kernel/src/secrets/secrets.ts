import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import type { Secrets } from "../runners/runner.ts";
import { credentialsIn } from "./credentials.ts";
import { maskBytes, spellingsOf } from "./masking.ts";

export interface RunSecrets extends Secrets {
  /** Declares more secrets, such as a sub-pipeline's. */
  add(names: string[]): void;
  names(): string[];
  /** Masks a value that another machine knows to be a secret. */
  hide(secret: string): void;
  /** What of these texts would be masked, for another machine that gets them. */
  foundIn(texts: string[]): string[];
  /** The declared names that have no value, or an empty one. */
  missing(): string[];
  /** Every byte sequence to mask. It grows during a run. */
  readonly patterns: readonly Buffer[];
}

const REMEMBERED = 1000;

/** The latest secrets of all of this process's runs, for masking what belongs to none of them. */
export const secretsSeen = new Set<string>();

export function readDotEnv(project: string): NodeJS.Dict<string> {
  try {
    return parseEnv(new TextDecoder().decode(readFileSync(join(project, ".env")))) as NodeJS.Dict<string>;
  } catch {
    // There is none, or it is a folder, as Python's environments often are. The secret is then reported missing.
    return {};
  }
}

/** The secrets of one run. The environment wins over the project's `.env`. */
export function createSecrets(project: string, names: string[], source: NodeJS.ProcessEnv = process.env): RunSecrets {
  const values = new Map<string, string | undefined>();
  const spellings = new Set<string>();
  const patterns: Buffer[] = [];
  let dotEnv: NodeJS.Dict<string> | undefined;

  function hide(secret: string): void {
    secretsSeen.delete(secret);
    const [oldest = ""] = secretsSeen.add(secret);
    if (secretsSeen.size > REMEMBERED) secretsSeen.delete(oldest);
    for (const spelling of spellingsOf(secret)) {
      if (!spellings.has(spelling)) patterns.push(Buffer.from(spelling));
      spellings.add(spelling);
    }
  }

  function add(more: string[]): void {
    for (const name of more) {
      const value = source[name] || (dotEnv ??= readDotEnv(project))[name] || undefined;
      values.set(name, value);
      if (value) hide(value);
    }
  }

  add(names);
  return {
    declared: values,
    add,
    hide,
    names: () => [...values.keys()],
    foundIn: (texts) => [...spellings].filter((spelling) => texts.some((text) => text.includes(spelling))),
    stream() {
      let rest: Buffer = Buffer.alloc(0);
      const pass = (text: string, more: boolean) => {
        const masked = maskBytes(Buffer.concat([rest, Buffer.from(text)]), patterns, { more });
        rest = masked.rest;
        return masked.bytes.toString();
      };
      return { push: (text) => (patterns.length > 0 ? pass(text, true) : text), flush: () => pass("", false) };
    },
    patterns,
    missing: () => [...values.keys()].filter((name) => values.get(name) === undefined),
    environment(base, allowed) {
      const environment = { ...base };
      for (const [name, value] of values) {
        if (value !== undefined && allowed.includes(name)) environment[name] = value;
        else delete environment[name];
      }
      return environment;
    },
    withheldOnDisk(allowed) {
      const held = [...values.keys()].filter(
        (name) => !allowed.includes(name) && (dotEnv ??= readDotEnv(project))[name],
      );
      return held.length > 0 ? { file: join(project, ".env"), names: held } : undefined;
    },
    noticeExport(name, value) {
      for (const secret of values.has(name) ? [value] : credentialsIn(name, value)) hide(secret);
    },
    mask(text) {
      if (patterns.length === 0) return text;
      const { bytes, hidden } = maskBytes(Buffer.from(text), patterns, { more: false });
      return hidden.length > 0 ? bytes.toString() : text;
    },
  };
}
