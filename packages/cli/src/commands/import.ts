import { existsSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { type Converted, importPipeline } from "@lanebook/document";
import { findPipeline, findProject, readDocument, type Refusal, statOf } from "@lanebook/kernel";
import { type Ending, isRefusal, refuse } from "../command.ts";
import { deliverConversion, isSameFile, type OutOptions, unwritable, writeOut } from "../output/conversion.ts";

function convert(file: string): Converted | Refusal {
  const read = readDocument(file);
  if (isRefusal(read)) return read;
  const folder = dirname(realpathSync(file));
  const converted = importPipeline(read.source, file, relative(findProject(folder), folder));
  if (!("errors" in converted)) return converted;
  const fix = "Correct the file and import it again. Nothing was written.";
  return {
    problems: converted.errors.flatMap(
      (error) => refuse("bad-import", `cannot import ${file}: ${error}`, fix).problems,
    ),
  };
}

export async function importFile(file: string, options: OutOptions & { force?: boolean }): Promise<Ending> {
  const { out, force } = options;
  const converted = convert(file);
  if (isRefusal(converted)) return converted;
  if (out === undefined) return deliverConversion(converted, options);
  const there = statOf(out);
  if (there?.isDirectory()) return refuse("usage", `${out} is a folder`, "Give the path of the file to write.");
  // A runbook keeps all of its text, so it can be converted where it lies.
  const isInPlace = isSameFile(out, file) && !/\.json$/i.test(file);
  const isOther = there && !isInPlace && ![converted.text, ""].includes(readFileSync(out, "utf8"));
  if (isOther && !force) return refuse("exists", `${out} exists`, "Give another path, or add --force to replace it.");

  try {
    mkdirSync(dirname(out), { recursive: true });
  } catch (error) {
    return unwritable(out, error);
  }

  // A pipeline does not pass `check` without those that it calls, so the ones that lie beside it come along.
  const calls = new Set(converted.calls);
  for (const name of calls) {
    const [theirs, ours] = [join(dirname(file), `${name}.pipeline.json`), join(dirname(out), `${name}.md`)];
    const isWanted =
      basename(name) === name &&
      existsSync(theirs) &&
      resolve(ours) !== resolve(out) &&
      isRefusal(findPipeline(name, dirname(out)));
    const called = isWanted ? convert(theirs) : undefined;
    if (!called || isRefusal(called) || isRefusal(await writeOut(ours, called.text))) continue;
    converted.notices = converted.notices.filter((notice) => !notice.includes(`calls the pipeline ${name},`));
    converted.notices.push(
      `Imported ${name} too, as ${ours}.`,
      ...called.notices.map((notice) => `${name}: ${notice}`),
    );
    for (const next of called.calls ?? []) calls.add(next);
  }
  return deliverConversion(converted, options);
}
