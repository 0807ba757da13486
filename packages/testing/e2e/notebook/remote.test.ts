import { aiProject, cell, createProject, pipeline, shell, subagent, writeFile } from "@lanebook/testing";
import { openNotebook } from "@lanebook/testing/browser";
import { expect, onTestFinished, test } from "vitest";
import { hasTemporal, startTemporal } from "../../src/temporal.mjs";
import { published } from "../remote/fleet.ts";

const SCRIPT = {
  Delegate: [{ tools: [subagent("writer", "WRITE")] }, "Delegated."],
  WRITE: [{ tools: [writeFile("made.txt", "by a subagent")] }, "Written."],
};

test.runIf(hasTemporal)(
  "a worker's log, prompt, cost and name show in the notebook",
  { timeout: 120_000 },
  async () => {
    await using machine = await aiProject(SCRIPT);
    const temporal = await startTemporal(machine.home);
    onTestFinished(() => temporal.stop());
    const env = { TEMPORAL_ADDRESS: temporal.address, TMPDIR: machine.root };
    // Other tests' workers may share the server, so the label is this one's alone.
    const worker = machine.start(["worker", "--name", "build-7", "--label", "desk"], {
      env: { ...env, PLACE: "afar" },
    });
    const gate = machine.gate("build");
    const source = pipeline(
      shell("build runs-on=desk", `echo "from $PLACE"\n${gate.script}`),
      cell("ai", "work runs-on=desk", "Delegate."),
    );
    const project = published(createProject({ "p.md": source }, { git: true, env }));
    const { page, cell: cellOf, button, shows, reaches, screenshot } = await openNotebook(project, "p.md");
    await worker.waitFor("is ready");

    await button("Graph").click();
    await button("Run all").click();
    await shows("build", "from afar");
    gate.release();
    await button("Allow").click();
    await reaches("work", "succeeded");
    await cellOf("work")
      .getByText(/\$0\.\d+/)
      .first()
      .waitFor();
    await page.locator("[data-graph]").getByText("build-7").first().waitFor();
    await screenshot("remote");
    expect(project.read("made.txt")).toBe("by a subagent");
  },
);
