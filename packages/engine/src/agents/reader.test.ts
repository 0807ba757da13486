import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Account, allowOption, answerSchema, judge, StreamReader } from "./index.ts";

/** The fixtures are the real CLI's output against a scripted API. */
const recorded = (name) =>
  readFileSync(new URL(`fixtures/${name}.jsonl`, import.meta.url), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

function play(messages, request = {}, halt = undefined) {
  const reader = new StreamReader();
  const progress = messages.flatMap((message) => reader.read(message));
  const events = progress.filter(({ type }) => type === "agent").map(({ event }) => event);
  const ending = { exit: "exited with 0", stderr: "", mask: (text) => text, halt };
  return { reader, progress, events, usage: reader.finalUsage(), ...judge(reader, request, ending) };
}

describe("the outcome of a recording", () => {
  test.each([
    ["success-with-tools", {}, "succeeded", undefined],
    ["retry-then-success", {}, "succeeded", undefined],
    ["subagents-fan-out", {}, "succeeded", undefined],
    ["schema-retry-then-valid", { outputs: ["n"] }, "succeeded", undefined],
    ["success-with-tools", { outputs: ["n"] }, "failed", "schema"],
    ["not-logged-in", {}, "failed", "signed-out"],
    ["bad-key-ten-retries", {}, "failed", "bad-key"],
    ["budget-exceeded", { budgetUsd: 0.02 }, "failed", "over-budget"],
    ["budget-hit-in-background", { budgetUsd: 0.05 }, "failed", "over-budget"],
    ["permission-denied", {}, "failed", "denied"],
    ["permission-prompts", {}, "failed", "denied"],
    ["interrupted", {}, "failed", "claude-error"],
  ])("%s with %j has %s (%s)", (name, request, status, code) => {
    const { outcome } = play(recorded(name), request);
    expect([outcome.status, outcome.reason?.code]).toEqual([status, code]);
  });

  test.each(["success-with-tools", "subagents-fan-out"])(
    "%s is never a success when cut before its last result",
    (name) => {
      const messages = recorded(name);
      const last = messages.findLastIndex(({ type }) => type === "result");
      for (let length = 0; length <= last; length++) {
        expect(play(messages.slice(0, length)).outcome.status, `after ${length} lines`).toBe("failed");
      }
    },
  );
});

test("a fan-out gives one answer, the total of all agents, and each subagent's real parent", () => {
  const { outcome, usage, events } = play(recorded("subagents-fan-out"));
  expect(outcome.output).toEqual({ text: "All three done." });
  expect(usage).toEqual({
    costUsd: 0.036,
    models: {
      "claude-sonnet-5-6": {
        costUsd: 0.036,
        inputTokens: 9000,
        outputTokens: 1800,
        cacheReadTokens: 0,
        cacheWriteTokens: 0,
      },
    },
  });
  const started = events.filter(({ type }) => type === "subagent-started");
  const nameOf = (id) => started.find((event) => event.id === id)?.description;
  expect(
    started.map(({ description, agent, call, background }) => [description, nameOf(agent), call, background]),
  ).toEqual([
    ["plain", undefined, "toolu_plain", false],
    ["nested", undefined, "toolu_nested", false],
    ["background", undefined, "toolu_bg", true],
    ["leaf", "nested", "toolu_leaf", false],
  ]);
});

test("the log tells a fan-out once, with each subagent's calls under its name", () => {
  const account = new Account();
  const log = play(recorded("subagents-fan-out")).events.map((event) => account.tell(event));
  expect(log.join("")).toBe(`Fanning out.
→ subagent plain (general-purpose)
→ subagent nested (general-purpose)
→ subagent background (general-purpose, in the background)
  [nested] → subagent leaf (general-purpose)
  [plain] → Read a.txt
← subagent leaf completed: Leaf report.
← subagent plain completed: Plain report.
← subagent nested completed: Nested report.
Two done, one pending.
← subagent background completed: Background report.
All three done.`);
});

test("a subagent's denied tool fails the cell, and another's failure is shown beside it", () => {
  const { outcome, warnings } = play(recorded("subagents-failures"));
  expect(outcome).toMatchObject({ status: "failed", reason: { code: "denied" } });
  expect(warnings).toEqual([expect.stringMatching(/^the subagent ".+" failed: .*API Error: 400/)]);
});

test("the cost is the last reading, not the stale one in the result", () => {
  expect(play(recorded("budget-hit-in-background")).usage.costUsd).toBe(0.224);
});

test("a stream that ends without a report has an unknown cost", () => {
  const messages = recorded("interrupted").filter(({ type }) => type !== "result");
  expect(play(messages).usage).toEqual({ costUsd: 0, models: {}, incomplete: true });
});

test("a stop keeps the text and the cost so far, and does not undo a finished answer", () => {
  const stopped = play(recorded("interrupted"), {}, { status: "stopped" });
  expect(stopped.outcome).toMatchObject({ status: "stopped", output: { text: "word word word " } });
  expect(stopped.usage.costUsd).toBe(0.0041);
  expect(play(recorded("success-with-tools"), {}, { status: "stopped" }).outcome.status).toBe("succeeded");
});

test("a bad key is known at the first retry", () => {
  const messages = recorded("bad-key-ten-retries");
  const first = messages.findIndex(({ subtype }) => subtype === "api_retry");
  expect(play(messages.slice(0, first + 1)).reader.keyRefused).toBe(true);
});

test("without state events, a result ends the call only once no subagent runs", () => {
  const reader = new StreamReader();
  const overAtResults = recorded("subagents-fan-out")
    .filter(({ subtype }) => subtype !== "session_state_changed")
    .flatMap((message) => (reader.read(message), message.type === "result" ? [reader.over] : []));
  expect(overAtResults).toEqual([false, true]);
});

test("a subscription's limit parks the cell, even in a result that is not marked as an error", () => {
  const [init, assistant, result] = recorded("not-logged-in");
  const limit = { type: "rate_limit_event", rate_limit_info: { status: "rejected" } };
  const refusal = { ...result, is_error: false, api_error: undefined, api_error_status: 429, result: "Resets at 5pm" };
  expect(play([init, limit, { ...assistant, error: "rate_limit" }, refusal]).outcome).toMatchObject({
    status: "parked",
    reason: { message: "a usage limit was reached: Resets at 5pm" },
  });
});

test("a stop does not pass for the end of a command that Claude waits for", () => {
  const task = { type: "system", task_id: "task", tool_use_id: "call", description: "npm test" };
  const call = { type: "tool_use", id: "call", name: "Bash", input: { command: "npm test", run_in_background: true } };
  const messages = [
    ...recorded("retry-then-success"),
    { type: "assistant", message: { id: "message", content: [call] } },
    { ...task, subtype: "task_started" },
    { ...task, subtype: "task_notification", status: "stopped" },
  ];
  expect(play(messages, {}, { status: "stopped" }).outcome.status).toBe("stopped");
});

test("unknown messages and subtypes are ignored", () => {
  const strangers = [{ type: "future" }, { type: "system", subtype: "future" }];
  const messages = recorded("success-with-tools");
  expect(play(messages.flatMap((message) => [message, ...strangers])).progress).toEqual(play(messages).progress);
});

test("the suggested option keeps the cell's rules, and can always be typed", () => {
  const bash = (command) => ({ tool_name: "Bash", input: { command } });
  expect(allowOption({ tool_name: "Write", input: {} }, ["Read"])).toBe("allow=Read,Write");
  expect(allowOption(bash("npm test"))).toBe('allow="Bash(npm test)"');
  expect(allowOption(bash('git commit -m "x"'))).toBe("allow=Bash");
});

test("a schema that travels inside an object still refers to its own parts", () => {
  const items = { anyOf: [{ $ref: "#" }, { $ref: "#/items" }, { $ref: "#/$defs/leaf" }] };
  const { value } = answerSchema({ schema: { type: "array", items, $defs: { leaf: {} } } }).properties;
  expect(value.items.anyOf.map(({ $ref }) => $ref)).toEqual([
    "#/properties/value",
    "#/properties/value/items",
    "#/$defs/leaf",
  ]);
});

test("an error is told in the CLI's words, not in the model's last", () => {
  const failed = (message) =>
    message.type === "result" ? { ...message, is_error: true, errors: ["Auto mode is off."] } : message;
  expect(play(recorded("success-with-tools").map(failed)).outcome.reason.message).toBe(
    "Claude Code failed: Auto mode is off",
  );
});

test("a critic's verdict joins the fields that the cell asks for", () => {
  expect(answerSchema({ outputs: ["score"], critic: true }).required).toEqual(["score", "verdict", "note"]);
});
