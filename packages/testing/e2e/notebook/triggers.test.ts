import { createProject, pipeline, shell } from "@lanebook/testing";
import { openNotebook } from "@lanebook/testing/browser";
import { expect, test } from "vitest";

test("a trigger is enabled on its page, pauses when its pipeline changes, and can be disabled", async () => {
  const nightly = (script) => pipeline({ triggers: { schedule: "0 3 * * *", webhook: true } }, shell("build", script));
  const project = createProject({ "nightly.md": nightly("true") });
  const { page, screenshot } = await openNotebook(project, "nightly.md");
  const reaches = (state) => page.locator(`[data-trigger="nightly.md"][data-state=${state}]`).waitFor();
  await page.getByRole("link", { name: "Triggers" }).click();
  await page.getByRole("button", { name: "Enable" }).click();
  await reaches("on");
  await screenshot("triggers");
  expect((await project.lanebook("triggers", "--json")).json).toMatchObject([{ state: "on" }]);

  project.write("nightly.md", nightly("echo pulled"));
  await page.reload();
  await reaches("changed");
  await page.getByRole("button", { name: "Disable" }).click();
  await reaches("off");
});

test("the run that a trigger last started is a link to its page", async () => {
  const project = createProject({
    "hooked.md": pipeline({ triggers: { webhook: true } }, shell("greet", "echo fired")),
  });
  const serving = project.start(["serve", "--port", "0", "--webhook-port", "0"]);
  const [, origin] = await serving.waitFor(/Webhooks are taken at (\S+)\./);
  const { address, secret } = (await project.lanebook("triggers", "enable", "hooked.md", "--json")).json.webhook;
  const request = { method: "POST", body: "{}", headers: { authorization: `Bearer ${secret}` } };
  const { run } = await (await fetch(origin + address, request)).json();

  const { page, shows } = await openNotebook(project);
  await page.getByRole("link", { name: "Triggers" }).click();
  await page.getByRole("link", { name: `run ${run}`, exact: true }).click();
  await shows("greet", "fired");
  expect(await page.locator(".run-facts").innerText()).toContain("Webhook");
});
