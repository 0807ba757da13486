import { rmSync } from "node:fs";
import { createProject, pipeline, shell } from "@lanebook/testing";
import { expect, test } from "vitest";

test("a cached cell repeats its output, log and exports until a watched file changes", async () => {
  const project = createProject({ "src/a": "1" });
  const source = pipeline(
    shell(
      "build cache watch=src,built",
      "echo ran >> ../launches; cp src/a built; export TAG=v1; seq 50000; echo warned >&2",
    ),
    shell("use", 'echo "$TAG $(wc -l < "${build.file}" | tr -d " ")"'),
  );
  await project.run(source);
  const second = await project.run(source);
  expect([second.cells.build.cached, second.cells.use.output]).toEqual([true, "v1 50000"]);

  await project.lanebook("prune", "--keep", "1");
  expect((await project.lanebook("logs", "last", "build")).stdout).toContain("warned\n");
  expect((await project.run(source)).cells.use.output).toBe("v1 50000");
  expect(project.read("../launches")).toBe("ran\n");

  rmSync(project.path("built"));
  expect((await project.run(source)).cells.build.reason).toBe("not cached: built was removed");
  expect(project.read("../launches")).toBe("ran\nran\n");
});
