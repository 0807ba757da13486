// Reading a document: whole, and again after one keystroke, beside remark on the whole text.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { directiveFromMarkdown } from "mdast-util-directive";
import { directive } from "micromark-extension-directive";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { build } from "vite";
import { interleave, printTable } from "./measure.mjs";

const MOST_FOR_REMARK = 2000;

const step = (n) =>
  n % 5 === 4
    ? `## Part ${n}\n\nSome *prose*.\n\n:::ai[Explain ${n}]{#s${n} model=opus}\n\nExplain \${s${n - 1}.output}, ${n}.\n\n:::\n\n`
    : `:::shell[Step ${n}]{#s${n} retry=1}\n\n\`\`\`bash\necho ${n}.\n\`\`\`\n\n:::\n\n`;

const timed = (work) => () => {
  const started = performance.now();
  work();
  return performance.now() - started;
};

export default async function document({ folder, rounds = 9, chosen }) {
  const entry = join(import.meta.dirname, "../../document/src/index.ts");
  const rolldownOptions = { output: { entryFileNames: "document.cjs", format: "cjs" } };
  await build({
    configFile: false,
    logLevel: "silent",
    ssr: { noExternal: true },
    build: { ssr: entry, outDir: folder, rolldownOptions },
  });
  const { createParser, parsePipeline } = (await import(pathToFileURL(join(folder, "document.cjs")))).default;
  const remark = unified()
    .data("micromarkExtensions", [{ flow: directive().flow }])
    .data("fromMarkdownExtensions", [directiveFromMarkdown()])
    .use(remarkParse);

  const rows = [["Cells", "Whole, ms", "Key at the top, ms", "Key at the end, ms", "remark alone, ms"]];
  for (const cells of [200, 2000, 5000, 20_000].filter((count) => chosen(`${count} cells`))) {
    const source = Array.from({ length: cells }, (_, n) => step(n)).join("");
    const typing = (at) => {
      const parser = createParser();
      let text = source;
      return timed(() => parser.parse((text = `${text.slice(0, at)}x${text.slice(at)}`)));
    };
    const whole = {
      whole: timed(() => parsePipeline(source)),
      ...(cells <= MOST_FOR_REMARK && { remark: timed(() => remark.parse(source)) }),
    };
    const parses = await interleave(whole, rounds);
    const keys = await interleave(
      { top: typing(source.indexOf(".\n")), end: typing(source.lastIndexOf(".\n")) },
      5 * rounds,
    );
    rows.push([cells, ...[parses.whole, keys.top, keys.end, parses.remark].map((ms) => ms?.toFixed(1))]);
  }
  printTable(rows);
}
