import { type Cell, nearest } from "@lanebook/document";
import { answerProblem, chooseCells, type PipelineFile, type RunSettings } from "@lanebook/engine";
import type { Problem } from "../runs/requests.ts";
import type { Reached } from "./pipelines.ts";

function error(code: string, message: string, fix: string): Problem {
  return { severity: "error", code, message, fix };
}

function unknownCell(what: string, id: string, known: Iterable<string>): Problem {
  const addresses = [...known];
  const meant = addresses.find((address) => address.endsWith(`/${id}`)) ?? nearest(id, addresses);
  return error(
    "unknown-cell",
    `${what} names "${id}", and there is no such cell`,
    meant ? `Did you mean ${meant}?` : "See the cells' ids with --dry-run.",
  );
}

/** An instance's key less its items, rounds and revisions. */
function addressIn(key: string): string {
  return key.replaceAll(/[^/[#]+(\[(?:\\.|[^\\\]])*\](?:~\d+)?|#\d+)\//g, "").replaceAll(/@\d+/g, "");
}

/** The cells that a run's settings name: its selection, stubs and approvals in advance. */
export function checkSettings(
  { pipeline }: PipelineFile,
  reached: Reached[],
  { selection, stubs, approvals }: RunSettings,
): Problem[] {
  const problems: Problem[] = [];
  const { only = [], from, to, stale } = selection;
  const named = [...only.map((id) => ["--only", id]), ["--from", from], ["--to", to]];
  for (const [flag = "", id] of named) {
    if (id !== undefined && !pipeline.byId.has(id)) problems.push(unknownCell(flag, id, pipeline.byId.keys()));
  }
  if (only.length > 0 && (from !== undefined || to !== undefined || stale)) {
    problems.push(error("usage", "--only cannot be combined with --from, --to or --stale", "Use one of them."));
  }
  if (
    problems.length === 0 &&
    from !== undefined &&
    to !== undefined &&
    chooseCells(pipeline, selection).cells?.size === 0
  ) {
    problems.push(
      error(
        "usage",
        `no cell lies between --from ${from} and --to ${to}`,
        `--to must name a cell that depends on ${from}.`,
      ),
    );
  }
  if (!stubs && !approvals) return problems;

  const cells = new Map<string, Cell>();
  for (const { file, within } of reached) {
    for (const cell of file.pipeline.byId.values()) cells.set([...within, cell].map(({ id }) => id).join("/"), cell);
  }
  const approvalsIn = (address: string, cell: Cell): string[] => {
    const prefix = address.slice(0, -cell.id.length);
    if (cell.kind === "approval") return [address];
    if (cell.kind !== "pipeline") return cell.children.flatMap((child) => approvalsIn(prefix + child.id, child));
    return [...cells]
      .filter(([inner, { kind }]) => kind === "approval" && inner.startsWith(`${address}/`))
      .map(([inner]) => inner);
  };
  for (const given of Object.keys(stubs ?? {})) {
    const address = addressIn(given);
    const cell = cells.get(address);
    const [approval] = cell ? approvalsIn(address, cell) : [];
    if (!cell) problems.push(unknownCell("a stub", given, cells.keys()));
    else if (approval !== undefined) {
      const message =
        approval === address
          ? `${given} is an approval, which cannot be stubbed`
          : `${given} holds the approval ${approval}, so it cannot be stubbed`;
      problems.push(
        error("stubbed-approval", message, `Remove its stub, and answer in advance with --approve ${approval}.`),
      );
    }
  }
  for (const [given, answer] of Object.entries(approvals ?? {})) {
    const cell = cells.get(addressIn(given));
    const problem =
      cell &&
      !cell.lateOptions.choices &&
      answerProblem({ kind: "approval", text: "", choices: cell.options.choices }, answer);
    if (!cell)
      problems.push(
        unknownCell(
          "--approve",
          given,
          [...cells].flatMap(([address, { kind }]) => (kind === "approval" ? address : [])),
        ),
      );
    else if (cell.kind !== "approval")
      problems.push(
        error("not-an-approval", `--approve names ${given}, which is not an approval`, "Name an approval cell."),
      );
    else if (problem)
      problems.push(
        error(
          "bad-answer",
          `${given} ${problem.message}`,
          `${problem.fix} Write it as --approve ${given}${cell.options.choices ? "=CHOICE" : ""}.`,
        ),
      );
  }
  return problems;
}
