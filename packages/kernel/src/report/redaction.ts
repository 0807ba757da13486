import { stripVTControlCharacters } from "node:util";
import type { Pipeline } from "@lanebook/document";
import type { RunState } from "@lanebook/engine";
import { credentialsIn } from "../secrets/credentials.ts";
import { createSecrets, readDotEnv } from "../secrets/secrets.ts";
import { maskByShape, namedCredentialsIn } from "../secrets/written.ts";

export type Redact = (text: string) => string;

/** `NAME=value` with a literal value, as in a script or on a cell's opening line. */
const ASSIGNMENT = /\b([A-Za-z_]\w{0,99})=(?:"([^"$`\n]+)"|'([^'\n]+)'|([^\s"'$`;&|(){}\\]+)(?![^\s;&|)}]))/g;
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu;

/**
 * Makes a run's text fit to leave the machine. Its outputs were masked as they were stored, but its inputs and sources
 * were not, since a resume needs them; nor was a credential that a cell printed and the pipeline never declared.
 */
export function redactorFor(run: RunState, pipelines: Pipeline[], environment: NodeJS.ProcessEnv): Redact {
  const declared = pipelines.flatMap(({ frontmatter }) => frontmatter.secrets.map(({ name }) => name));
  const secrets = createSecrets(run.project, declared, environment);
  const named = [
    ...Object.entries(environment),
    ...Object.entries(readDotEnv(run.project)),
    ...Object.entries(run.settings.inputs),
    ...Object.entries(run.settings.variables),
    ...pipelines.flatMap(namedValuesIn),
  ];
  for (const [name, value] of named) {
    if (value && !value.includes("${")) secrets.noticeExport(name.replaceAll("-", "_"), value);
  }
  return (text) => {
    // Masked both as it is and as it shows, since a colour code may sit inside a secret.
    return maskByShape(secrets.mask(asShown(secrets.mask(text)))).replace(/.{8,}/g, maskLine);
  };
}

/** Outputs are full of code such as `token: string`, so a value counts only if it looks made by a machine. */
const looksRandom = (value: string): boolean => /^(?=.*\d)(?=.*[a-z])[\w.~+/=-]{12,}$/i.test(value);

function maskLine(line: string): string {
  const found = [...namedCredentialsIn(line).filter(looksRandom), ...credentialsIn("", line)];
  return [...new Set(found)].reduce((rest, credential) => rest.replaceAll(credential, "***"), line);
}

function namedValuesIn({ source, frontmatter, byId }: Pipeline): [string, string | undefined][] {
  return [
    ...frontmatter.variables,
    ...[...frontmatter.inputs].map(([name, input]): [string, string | undefined] => [name, input.default]),
    ...[...byId.values()].flatMap(({ options }) => Object.entries({ ...options.env, ...options.with })),
    ...[...source.matchAll(ASSIGNMENT)].map(([, name = "", ...values]): [string, string | undefined] => [
      name,
      values.find(Boolean),
    ]),
  ];
}

/** What a terminal would leave of it: no colours, and of a line that was redrawn only its last state. */
function asShown(text: string): string {
  return stripVTControlCharacters(text)
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n")
    .replace(UNPRINTABLE, "\uFFFD");
}
