import { answerProblem, type AskedQuestion, type RunState } from "@lanebook/engine";
import { type Decision, signed, deliver, type Refusal } from "@lanebook/kernel";
import { type Ending, EXIT, isRefusal, refuse } from "../command.ts";
import { inertLine } from "../output/inert.ts";
import { commandLine } from "../output/paths.ts";
import { print } from "../output/streams.ts";
import { refuseInsideCell } from "../running/approvals.ts";
import { findAudience } from "../running/audience.ts";
import { followUntil } from "../running/following.ts";
import { hostRun, printReport } from "../running/host.ts";
import { instancesNamed, openRun, unknownCell } from "../running/lookup.ts";
import { describeReruns } from "../running/reruns.ts";

interface AnswerOptions {
  choice?: string;
  note?: string;
  revise?: boolean;
  json?: boolean;
}

const PICK_UP_MS = 10_000;
const DONE = { approve: "Approved", reject: "Rejected", revise: "Asked for a revision at" };

export function approve(run: string, name: string, { choice, note, json }: AnswerOptions): Ending | Promise<Ending> {
  return refuseInsideCell("approve") ?? answer(run, name, { decision: "approve", choice, note }, json);
}

export function reject(run: string, name: string, { revise, note, json }: AnswerOptions): Ending | Promise<Ending> {
  return refuseInsideCell("reject") ?? answer(run, name, { decision: revise ? "revise" : "reject", note }, json);
}

async function answer(given: string, name: string, decision: Decision, json?: boolean): Promise<Ending> {
  const opened = openRun(given);
  if (isRefusal(opened)) return opened;
  const { store, run } = opened;
  const asked = findQuestion(run, name);
  if (isRefusal(asked)) return asked;
  const misfit = checkDecision(asked, decision);
  if (misfit) return misfit;

  const ours = signed(decision);
  const outcome = await deliver(store, run.id, { type: "answer", question: asked.id, answer: ours });
  if (isRefusal(outcome)) return outcome;
  if (!("delivered" in outcome)) {
    return hostRun(outcome, { store, audience: await findAudience(json), json, preface: describeReruns(outcome, run) });
  }

  // Another answer, a timeout or a cancel may get there first, and then ours has decided nothing.
  await followUntil(store, run, () => !run.questions.has(asked.id), PICK_UP_MS);
  const taken = run.instances.get(asked.key)?.questions.findLast(({ id }) => id === asked.id)?.answer;
  const isQueued = run.status === "running" && run.questions.has(asked.id);
  if (!isQueued && (taken?.at !== ours.at || taken.decision !== ours.decision)) {
    const fix = `See what became of it with: ${commandLine("show", run.id)}`;
    return refuse("not-waiting", `${asked.key} stopped waiting before this answer reached it`, fix);
  }
  if (json) printReport(store, run);
  else if (isQueued) print(`The answer is queued: the process that owns run ${run.id} has not picked it up yet.`);
  else print(`${DONE[decision.decision]} ${inertLine(asked.key)}. Run ${run.id} goes on where it was started.`);
  return EXIT.succeeded;
}

function findQuestion(run: RunState, name: string): AskedQuestion | Refusal {
  const named = instancesNamed(run, name);
  const keys = new Set(named.map(({ key }) => key));
  const waiting = [...run.questions.values()];
  const matches = waiting.filter(({ key }) => keys.has(key));
  const [first] = matches;
  if (first && matches.every(({ key }) => key === first.key)) return first;
  if (first) {
    const listed = matches.map(({ key }) => key).join("\n");
    return refuse(
      "ambiguous-cell",
      `"${name}" waits in ${matches.length} places:\n${listed}`,
      "Give one of those keys.",
    );
  }
  const last = named.at(-1);
  if (!last) return unknownCell(run, name);
  const fix =
    waiting.length > 0
      ? `These wait for an answer: ${waiting.map(({ key }) => key).join(", ")}`
      : run.status === "running" || run.status === "succeeded"
        ? `See the run with: ${commandLine("show", run.id)}`
        : `To be asked again: ${commandLine("resume", run.id)}`;
  return refuse("not-waiting", `${name} does not wait for an answer: its status is ${last.status}`, fix);
}

/** The driver refuses these too, but cannot name the flags. */
function checkDecision({ key, question }: AskedQuestion, decision: Decision): Refusal | undefined {
  if (question.kind === "questions" && decision.decision === "approve") {
    const message = `${key} has a question from Claude, not an approval`;
    return refuse("bad-answer", message, "Answer it where the run was started.");
  }
  const problem = answerProblem(question, decision);
  const flag = decision.decision === "revise" ? "--revise --note TEXT" : "--choice";
  return problem && refuse("bad-answer", `${key} ${problem.message} (${flag})`, problem.fix);
}
