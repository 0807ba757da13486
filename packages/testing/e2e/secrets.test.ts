import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cell, createProject, pipeline, shell } from "@lanebook/testing";
import { expect, test } from "vitest";

const TOKEN = "tok-9f8e7d6c5b4a";

function storedText(project) {
  const files = readdirSync(project.store, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join("\n");
}

test("a secret is never shown or stored, even when it is printed in pieces, and later cells get its true value", async () => {
  const project = createProject({
    ".env": `DEPLOY=${TOKEN}\n`,
    "p.md": pipeline(
      { secrets: ["DEPLOY"] },
      shell("print", 'printf %s "${DEPLOY:0:7}"; sleep 0.05; echo "${DEPLOY:7}"; echo "oops $DEPLOY" >&2'),
      shell("pass stdin=print.output", 'set -x; echo "${print.output} $(cat)" >got; export COPY="x $DEPLOY"'),
      shell("leave", 'echo "$COPY" >>got; bash -c "sleep 300; : $DEPLOY" >/dev/null 2>&1 & sleep 0.05'),
    ),
  });
  const { status, stdout, stderr } = await project.lanebook("run", "p.md");
  expect(status).toBe(0);
  expect(project.read("got")).toBe(`${TOKEN} ${TOKEN}\nx ${TOKEN}\n`);
  expect(stdout + stderr).toContain("oops ***");
  expect(stdout + stderr + storedText(project)).not.toContain(TOKEN.slice(4));
});

test("an exported credential is masked from its own cell on, and a resume gets it by exporting it again", async () => {
  const project = createProject({
    token: TOKEN,
    "p.md": pipeline(
      shell("login", 'set -x; export API_TOKEN=$(cat token) TOKEN_COUNT=3; echo "$API_TOKEN $TOKEN_COUNT"'),
      shell("use", 'test -e fixed; echo "$API_TOKEN" | tee got'),
    ),
  });
  const first = await project.lanebook("run", "p.md");
  project.write("fixed", "");
  const { cells, stdout, stderr } = await project.report("resume", "last");
  expect([cells.login.output, cells.use.output, project.read("got")]).toEqual(["*** 3", "***", `${TOKEN}\n`]);
  expect(first.stdout + first.stderr + stdout + stderr + storedText(project)).not.toContain(TOKEN);
});

test("a missing secret stops the run before it starts", async () => {
  const project = createProject({ "p.md": pipeline({ secrets: ["DEPLOY"] }, shell("a", "touch ran")) });
  const { status, stderr } = await project.lanebook("run", "p.md");
  expect([status, project.exists("ran")]).toEqual([2, false]);
  expect(stderr).toContain("DEPLOY");
});

test("a secret given as an input is refused, as inputs are stored", async () => {
  const source = pipeline({ secrets: ["KEY"], inputs: { url: { type: "string" } } }, shell("a", "true"));
  const project = createProject({ "p.md": source }, { env: { KEY: "hunter2hunter2" } });
  const { status, stderr } = await project.lanebook("run", "p.md", "--input", "url=https://me:hunter2hunter2@host");
  expect([status, stderr.includes("holds one of the pipeline's secrets"), stderr.includes("hunter2")]).toEqual([
    2,
    true,
    false,
  ]);
});

test("a secret in an approver's note is neither shown nor stored", async () => {
  const project = createProject({}, { env: { DEPLOY: TOKEN } });
  await project.run(pipeline({ secrets: ["DEPLOY"] }, cell("approval", "ok", "Go?")));
  const { cells, stdout, stderr } = await project.report("approve", "last", "ok", "--note", `used ${TOKEN}`);
  expect(cells.ok.note).toBe("used ***");
  expect(stdout + stderr + storedText(project)).not.toContain(TOKEN);
});

test("a secret given as an input is refused, and a value that only looks like one gets a warning", async () => {
  const source = pipeline({ secrets: ["DEPLOY"], inputs: { api_token: {} } }, shell("a", "true"));
  const project = createProject({ ".env": `DEPLOY=${TOKEN}\n`, "p.md": source });
  const refused = await project.lanebook("run", "p.md", "--input", `api_token=${TOKEN}`);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining("would be stored") });
  expect(refused.stderr + storedText(project)).not.toContain(TOKEN);
  const warned = await project.lanebook("run", "p.md", "--input", "api_token=something-else");
  expect(warned).toMatchObject({ status: 0, stderr: expect.stringContaining("api_token looks like a credential") });
});
