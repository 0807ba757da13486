import { chmodSync } from "node:fs";
import { createProject, pipeline, shell } from "@lanebook/testing";
import { openNotebook, startKernel } from "@lanebook/testing/browser";
import { expect, test } from "vitest";

const FILES = { ".claude/pipelines/ship.md": pipeline(shell("a", "touch ran")) };

test("with no command, it prints the address, and the browser gets a ticket in place of the token", async () => {
  const project = createProject(FILES);
  const browser = project.write("browser.sh", '#!/bin/sh\necho "$1" > opened\n');
  chmodSync(browser, 0o755);
  const kernel = project.start(["ship", "--port", "0"], { env: { BROWSER: browser } });
  const opened = new URL(await project.waitForFile("opened"));
  const printed = new URL((await kernel.waitFor(/^http.*\n/m))[0]!);

  expect(printed.pathname).toBe("/file/.claude/pipelines/ship.md");
  expect(opened.origin).toBe(printed.origin);
  expect(opened.href).not.toContain(printed.searchParams.get("token"));
  expect(await kernel.kill("SIGINT")).toMatchObject({ status: 0, stdout: `${printed.href}\n` });
});

test("a missing path and a port in use are refused by name", async () => {
  const project = createProject(FILES);
  expect(await project.lanebook("shipp")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Did you mean ship"),
  });
  const { port } = await startKernel(project);
  expect(await project.lanebook("--port", String(port), "--no-browser")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`port ${port} is in use`),
  });
});

test("the page is signed in, cannot read the token, and may run no inline script", async () => {
  const project = createProject(FILES);
  const { page, kernel, problems } = await openNotebook(project, "ship");
  expect(await page.evaluate(async () => (await fetch("/api/project")).status)).toBe(200);
  expect(await page.evaluate(() => location.href + document.cookie)).not.toContain(kernel.token);

  await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
  });
  await expect.poll(() => problems.splice(0).join()).toContain("Content Security Policy");
  expect(await page.evaluate("window.ran")).toBeUndefined();
  expect(project.exists("ran")).toBe(false);
});
