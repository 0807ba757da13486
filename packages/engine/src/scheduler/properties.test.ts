import { parsePipeline } from "@lanebook/document";
import { expect, test } from "vitest";
import { dice, hash, randomOutline } from "../testing/random-pipelines.ts";
import { outline, Rig, run } from "../testing/rig.ts";

const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 150) }, (_, seed) => seed);

/** Plays a run to its end in a random order. How a cell ends depends on the seed and its key alone. */
function play(rig, seed, order, failPercent = 12) {
  while (rig.state.status === "running") {
    const open = [...rig.running.values(), ...rig.state.questions.values()];
    const next = open[order(open.length)];
    const fails = hash(seed, next.key) % 100 < failPercent;
    const revises = hash(seed, next.key, "verdict") % 100 < 40;
    if (next.question)
      rig.answer(next.key, {
        decision: fails ? "reject" : next.question.canRevise && revises ? "revise" : "approve",
        note: "note",
      });
    else
      rig.finish(
        next.key,
        fails ? false : { output: { text: next.key }, ...(next.critic && { verdict: revises ? "revise" : "accept" }) },
      );
  }
  return rig;
}

function forEachPipeline(check) {
  for (const seed of SEEDS) {
    const text = randomOutline(dice(seed));
    try {
      check(text, seed);
    } catch (error) {
      error.message += `\nSeed ${seed}:\n${text}`;
      throw error;
    }
  }
}

/** The instance that an id meant to `from` just before event `seq`, worked out from the events alone. */
function meant(rig, from, id, seq) {
  const added = rig.events.slice(0, seq - 1).flatMap((event) => (event.type === "cells-added" ? event.cells : []));
  const scopeOf = (key) => key.slice(0, key.lastIndexOf("/") + 1);
  return added.findLast(
    (cell) => cell.id === id && cell.kind !== "item" && cell.kind !== "round" && from.startsWith(scopeOf(cell.key)),
  );
}

test("no cell starts before its edges allow, none runs twice, and no failure slips through", () => {
  forEachPipeline((text, seed) => {
    const { byId } = parsePipeline(outline(text));
    const rig = play(run(text), seed, dice(`order ${seed}`));
    const endings = new Map(rig.events.filter(({ type }) => type === "cell-ended").map((event) => [event.key, event]));
    const broken = (key, seq) => {
      const ended = endings.get(key);
      if (ended.status === "blocked" || (ended.status === "failed" && !ended.result.allowed)) return true;
      if (ended.status !== "skipped" || ended.reason.code === "loop-ended") return false;
      const needed = byId.get(rig.state.instances.get(key).id).edges.filter(({ on }) => on !== undefined);
      return needed.some(
        ({ from, on }) => on !== "always" && meant(rig, key, from, seq) && broken(meant(rig, key, from, seq).key, seq),
      );
    };

    expect(new Set(rig.ran).size).toBe(rig.ran.length);
    expect(Object.values(rig.statuses).filter((status) => ["pending", "running", "waiting"].includes(status))).toEqual(
      [],
    );
    for (const { type, key, seq } of rig.events) {
      const instance = type === "attempt-started" && rig.state.instances.get(key);
      if (!instance || instance.kind === "item" || instance.kind === "round") continue;
      const { edges, options } = byId.get(instance.id);
      expect(options.manual).toBeUndefined();
      const sources = edges
        .map((edge) => ({ ...edge, source: meant(rig, key, edge.from, seq) }))
        .filter(({ source }) => source);
      for (const { source, on, why } of sources) {
        expect(endings.get(source.key).seq, `${key} after ${source.key}`).toBeLessThan(seq);
        if (on === "success" || why === "approval")
          expect(broken(source.key, seq), `${key} after ${source.key}`).toBe(false);
      }
      const handled = sources.filter(({ on }) => on === "failure");
      if (handled.length > 0 && sources.length === edges.length)
        expect(handled.map(({ source }) => endings.get(source.key).status)).toContain("failed");
    }
    const topLevel = [...rig.state.instances.values()].filter(({ parent, replacedBy }) => !parent && !replacedBy);
    const clean = topLevel.every(
      ({ status, result }) => status === "succeeded" || status === "skipped" || result?.allowed,
    );
    expect(rig.state.status).toBe(clean ? "succeeded" : "failed");
  });
});

test("the order in which cells finish does not change the result", () => {
  forEachPipeline((text, seed) => {
    // What a loop skips once `until` holds depends on what had already started.
    if (text.includes("until")) return;
    expect(play(run(text), seed, dice(1)).statuses).toEqual(play(run(text), seed, dice(2)).statuses);
  });
});

test("a run cut at any event resumes to the same result, and repeats no finished cell", () => {
  forEachPipeline((text, seed) => {
    if (seed % 3 !== 0) return;
    const oldestFirst = () => 0;
    const whole = play(run(text, { concurrency: 1 }), seed, oldestFirst);
    const repeats = /on=(always|failure)/.test(text) || text.includes("until");
    for (let count = 1; count < whole.events.length; count++) {
      const rig = play(run(text, { concurrency: 1 }), seed, oldestFirst).crash(count);
      const finished = [...rig.state.instances.values()].filter(({ result }) => result?.status === "succeeded");
      const failed = [...rig.state.instances.values()].some(
        ({ result }) => result?.status === "failed" && !result.allowed,
      );
      play(rig.resume(), seed, oldestFirst);
      expect(rig.state.status, `cut at ${count}`).toBe(whole.state.status);
      if (!text.includes("until")) expect(rig.statuses, `cut at ${count}`).toEqual(whole.statuses);
      if (text.includes("on=always") || (failed && repeats)) continue;
      expect(
        finished.filter(({ key }) => rig.ran.includes(key)).map(({ key }) => key),
        `cut at ${count}`,
      ).toEqual([]);
    }
  });
});

test("a cancel at any moment ends the run, and starts nothing but always cells", () => {
  forEachPipeline((text, seed) => {
    const { byId } = parsePipeline(outline(text));
    const isAlways = (id) =>
      id !== undefined && (byId.get(id).options.on === "always" || isAlways(byId.get(id).parent));
    const rig = run(text);
    for (let left = seed % 5; left > 0 && rig.running.size > 0; left--)
      rig.finish([...rig.running.keys()][0], { verdict: "accept" });
    if (rig.state.status !== "running") return;
    const before = rig.launched.length;
    play(rig.signal({ type: "cancel" }), seed, dice(seed));
    expect(rig.state.status).toBe("cancelled");
    expect(rig.launched.slice(before).filter(({ cell }) => !isAlways(cell))).toEqual([]);
    expect(Object.values(rig.statuses)).not.toContain("pending");
  });
});

test("after a run that succeeded, nothing is stale", () => {
  forEachPipeline((text, seed) => {
    const whole = play(run(text, { concurrency: 1 }), seed, () => 0, 0);
    if (whole.state.status !== "succeeded" || text.includes("until")) return;
    const elsewhere = whole.results;
    expect(run(text, { selection: { stale: true }, elsewhere }).ran).toEqual([]);
    expect(new Rig(text, { selection: { only: [] }, elsewhere }).plan().cells.filter(({ stale }) => stale)).toEqual([]);
  });
});
