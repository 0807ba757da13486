import { setTimeout as sleep } from "node:timers/promises";
import { openStore, readRun } from "@lanebook/kernel";
import { cell, isAlive, pipeline, Project, shell, until } from "@lanebook/testing";
import { expect, test } from "vitest";
import { dice } from "../../../engine/src/testing/random-pipelines.ts";

const KILLS_EACH = 100;

/** Each cell notes that it started, leaves a child behind, and passes a value on. */
const noted = (head, name, value = name) =>
  shell(head, `echo "${name}" >> starts; sleep 600 & echo $$ $! >> pids; echo "${value}"`);
const SOURCE = pipeline(
  noted("list", "list", "[1, 2, 3, 4, 5, 6]"),
  cell("parallel", "both", noted("left", "left"), noted("right", "right")),
  cell(
    "each",
    "all over=list.output concurrency=3",
    noted("first", "all[$item]/first", "$item"),
    noted("second", "all[$item]/second", "${first.output}!"),
  ),
  cell("loop", "again max=3", noted("step", "again#$iteration/step")),
  noted("last", "last", "${left.output} ${all.output[5].output} ${step.output}"),
);

test.concurrent.for([1, 2])(
  `kill -9 at ${KILLS_EACH} moments of seed %i loses no result, repeats no cell and leaves no process`,
  { timeout: 600_000 },
  async (seed, { onTestFinished }) => {
    const project = new Project({ "p.md": SOURCE });
    const store = openStore(project.store);
    onTestFinished(() => (store.close(), project.dispose()));
    const roll = dice(seed);
    const lines = (file) => (project.exists(file) ? project.read(file).split(/\s+/).filter(Boolean) : []);
    let run: string | undefined;
    let finished = new Map();
    let runsCompleted = 0;

    for (let kills = 0; kills < KILLS_EACH || run;) {
      for (const file of ["starts", "pids"]) project.write(file, "");
      const earlier = store.listRuns({ limit: 1 }).runs[0]?.id;
      const sitting = project.start(run ? ["resume", run] : ["run", "p.md"]);
      // One kill in five comes while it starts up, and the rest a moment after one of its first cells has.
      const cellsFirst = roll(5) === 0 ? 0 : 1 + roll(5);
      if (kills < KILLS_EACH) {
        await until(() => sitting.ended || lines("starts").length >= cellsFirst, "cells to start");
        await sleep(roll(cellsFirst === 0 ? 120 : 12));
        void sitting.kill("SIGKILL");
      }
      const { status, stdout, stderr } = await sitting.done;
      if (status === null) kills++;
      else expect(status, stdout + stderr).toBe(0);
      await until(() => !lines("pids").map(Number).some(isAlive), "every process to end");

      const latest = store.listRuns({ limit: 1 }).runs[0]?.id;
      run ??= latest === earlier ? undefined : latest;
      if (!run) continue;
      const state = readRun(store, run);
      const results = new Map(
        [...state.instances].flatMap(([key, { result, kind }]) =>
          result && kind === "shell" ? [[key, result.stamp]] : [],
        ),
      );
      const reported = [...stdout.matchAll(/^(\S+): succeeded/gm)]
        .map(([, key]) => key)
        .filter((key) => state.instances.get(key).kind === "shell");
      expect(lines("starts").filter((key) => finished.has(key))).toEqual([]);
      expect([...results]).toEqual(expect.arrayContaining([...finished]));
      expect([...results.keys()]).toEqual(expect.arrayContaining(reported));
      expect(["interrupted", "succeeded"]).toContain(state.status);
      finished = results;
      if (state.status !== "succeeded") continue;
      expect(state.instances.get("last").result.output.text).toBe("left 6! again#3/step");
      [run, finished] = [undefined, new Map()];
      runsCompleted++;
    }
    expect(runsCompleted).toBeGreaterThan(3);
  },
);
