import { createHmac } from "node:crypto";
import { cell, createProject, pipeline, shell, until } from "@lanebook/testing";
import { expect, test } from "vitest";

const HOOKED = pipeline(
  { triggers: { webhook: true }, inputs: { ref: { type: "string" } }, variables: { TARGET: "safe" } },
  shell("note", 'printf "%s %s\\n" "$ref" "$TARGET" >> log'),
);

async function serve(project) {
  const serving = project.start(["serve", "--port", "0", "--webhook-port", "0"]);
  const [, origin] = await serving.waitFor(/Webhooks are taken at (\S+)\./);
  const [notebook] = await serving.waitFor(/http:\/\/127\.0\.0\.1:\d+(?=\/\?token)/);
  return { serving, origin, notebook };
}

async function hooked(files = { "hooked.md": HOOKED }) {
  const project = createProject(files);
  const served = await serve(project);
  const { address, secret } = (await project.lanebook("triggers", "enable", "hooked.md", "--json")).json.webhook;
  const post = async (body, headers = { authorization: `Bearer ${secret}` }) => {
    const response = await fetch(served.origin + address, { method: "POST", body, headers });
    return { status: response.status, ...(await response.json()) };
  };
  const runs = async () => (await project.lanebook("runs", "--json")).json;
  return { project, ...served, secret, post, runs };
}

test("a payload fills the declared inputs as data, and a repeated delivery runs once", async () => {
  const { project, secret, post, runs } = await hooked();
  const body = JSON.stringify({ ref: "$(touch pwned) ${note.output}", TARGET: "production", more: {} });
  const signed = (id) => ({
    "x-github-delivery": id,
    "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
  });
  const answers = await Promise.all(["1", "1", "replayed"].map((id) => post(body, signed(id))));
  expect(answers.map(({ status }) => status).toSorted()).toEqual([200, 200, 202]);
  expect(await project.waitForFile("log")).toBe("$(touch pwned) ${note.output} safe\n");
  expect([(await runs()).length, project.exists("pwned")]).toEqual([1, false]);
});

test("a bad request is told its cause and runs nothing, and the secret opens nothing else", async () => {
  const { post, runs, secret, origin, notebook } = await hooked();
  expect(await post("{}", {})).toMatchObject({ status: 401 });
  expect(await post("{}", { authorization: "Bearer wrong" })).toMatchObject({ status: 401 });
  expect(await post("{}", { "x-hub-signature-256": secret })).toMatchObject({ status: 401 });
  expect(await post("ref=main")).toMatchObject({ status: 400, error: expect.stringContaining("JSON object") });
  expect(await post("{}")).toMatchObject({ status: 422, error: expect.stringContaining("ref") });
  expect(await post(JSON.stringify({ ref: "x".repeat(1024 * 1024) }))).toMatchObject({ status: 413 });
  const headers = { authorization: `Bearer ${secret}` };
  expect([
    (await fetch(`${notebook}/api/project`, { headers })).status,
    (await fetch(`${origin}/api/project`, { headers })).status,
  ]).toEqual([401, 404]);
  const statuses = [];
  for (let sent = 0; sent < 30; sent++) statuses.push((await post("{}")).status);
  expect(statuses.slice(-3)).toEqual([422, 429, 429]);
  expect(await runs()).toEqual([]);
});

test("a change to the pipeline or to one that it calls needs enabling again, which keeps the secret", async () => {
  const caller = pipeline({ triggers: { webhook: true } }, cell("pipeline", "call src=./inner.md"));
  const { project, post } = await hooked({ "hooked.md": caller, "inner.md": pipeline(shell("a", "true")) });
  project.write("inner.md", pipeline(shell("a", "echo pulled > log")));
  expect(await post("{}")).toMatchObject({ status: 409, error: expect.stringContaining("has changed") });
  expect((await project.lanebook("triggers", "--json")).json).toMatchObject([{ file: "hooked.md", state: "changed" }]);

  await project.lanebook("triggers", "enable", "hooked.md");
  expect(await post("{}")).toMatchObject({ status: 202 });
  await project.waitForFile("log");
  await project.lanebook("triggers", "disable", "hooked.md");
  expect(await post("{}")).toMatchObject({ status: 401 });
});

test("a schedule is inert until enabled, and never overlaps itself, even under two kernels", async () => {
  const project = createProject();
  const gate = project.gate("work");
  const everySecond = (script) => pipeline({ triggers: { schedule: "* * * * * *" } }, shell("work", script));
  project.write("timed.md", everySecond(gate.script));
  project.write("inert.md", everySecond("touch ran"));
  const kernels = await Promise.all([serve(project), serve(project)]);
  await project.lanebook("triggers", "enable", "timed.md");
  await gate.reached();
  for (const { serving } of kernels) await serving.waitFor("was still going");
  expect([gate.pids.length, project.exists("ran")]).toEqual([1, false]);
  gate.release();
  await until(() => gate.pids.length > 1, "the next run");
});

test("what could not run unattended cannot be enabled, and a cell cannot enable anything", async () => {
  const project = createProject({
    "asks.md": pipeline({ triggers: { schedule: "@daily" }, inputs: { who: { type: "string" } } }, shell("a", "true")),
    "never.md": pipeline({ triggers: { schedule: "61 * * * *" } }, shell("a", "true")),
    "open.md": pipeline(
      { triggers: { webhook: true }, inputs: { next: { type: "string" } } },
      cell("pipeline", 'call src="$next"'),
    ),
    "hooked.md": HOOKED,
  });
  const codes = [];
  for (const file of ["asks", "never", "open"])
    codes.push((await project.lanebook("triggers", "enable", file, "--json")).json.problems[0].code);
  expect(codes).toEqual(["missing-input", "bad-schedule", "open-trigger"]);
  expect(await project.start(["triggers", "enable", "hooked.md"], { env: { LANEBOOK_RUN: "x" } }).done).toMatchObject({
    status: 2,
  });
});
