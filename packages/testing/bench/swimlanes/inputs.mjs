// Large inputs with the shapes of real ones.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const shell = (id, options = "") => `:::shell[Step ${id}]{#s${id}${options}}\n\n\`\`\`bash\ntrue\n\`\`\`\n\n:::\n\n`;

/** Stages of ten cells: a chain, a parallel of five, a handler and a branch that comes from `needs`. */
export function stagedPipeline(cells) {
  const stage = (n) =>
    [
      shell(n),
      `::::parallel{#s${n + 1}}\n\n${[2, 3, 4, 5, 6].map((step) => shell(n + step)).join("")}::::\n\n`,
      shell(n + 7, " on=failure"),
      shell(n + 8, ` needs=s${n}`),
      shell(n + 9, ` needs=s${n + 1},s${n + 8}`),
    ].join("");
  return Array.from({ length: cells / 10 }, (_, index) => stage(index * 10)).join("");
}

/** One fan-out of them all. */
export function widePipeline(cells) {
  return `::::parallel{#s0}\n\n${Array.from({ length: cells - 2 }, (_, n) => shell(n + 1)).join("")}::::\n\n${shell(cells - 1)}`;
}

/** A session whose main agent starts subagents in waves of ten. Gives the path of its file. */
export function writeSession(folder, { lanes, turns }) {
  const perLane = Math.ceil(turns / lanes);
  const row = (type, at, message, more) =>
    JSON.stringify({ type, timestamp: new Date(1.8e12 + at), message, sessionId: "bench", ...more });
  const usage = { input_tokens: 1200, output_tokens: 150 };
  const reply = (at, id, content) => row("assistant", at, { id, model: "claude-opus", usage, content });
  const result = (at, id, more) =>
    row("user", at, { content: [{ type: "tool_result", tool_use_id: id, content: "ok ".repeat(60) }] }, more);

  const agents = join(folder, "session/subagents");
  mkdirSync(agents, { recursive: true });
  const main = [row("user", 0, { content: "Audit every package." })];
  let now = 2000;
  for (let first = 1; first < lanes; first += 10) {
    const wave = Array.from({ length: Math.min(10, lanes - first) }, (_, n) => first + n);
    const input = (n) => ({ description: `Audit package ${n}`, prompt: `Audit ${n}.` });
    main.push(
      reply(
        now,
        `m${first}`,
        wave.map((n) => ({ type: "tool_use", id: `c${n}`, name: "Agent", input: input(n) })),
      ),
    );
    const ends = wave.map((n) => {
      const rows = [row("user", now, { content: `Audit ${n}.` })];
      let at = now;
      for (let turn = 0; turn < perLane; turn++) {
        const call = { type: "tool_use", id: `t${n}-${turn}`, name: "Read", input: { file_path: `src/${turn}.ts` } };
        rows.push(reply((at += 500 + ((n * 37 + turn * 91) % 7) * 100 + (n % 7) * 300), `m${n}-${turn}`, [call]));
        rows.push(result((at += 200), call.id));
      }
      writeFileSync(join(agents, `agent-a${n}.jsonl`), `${rows.join("\n")}\n`);
      main.push(result(at + 50, `c${n}`, { toolUseResult: { agentId: `a${n}` } }));
      return at;
    });
    now = Math.max(...ends) + 4000;
  }
  main.push(reply(now, "last", [{ type: "text", text: "All are audited." }]));
  writeFileSync(join(folder, "session.jsonl"), `${main.join("\n")}\n`);
  return join(folder, "session.jsonl");
}
