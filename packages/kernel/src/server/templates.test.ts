import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../store/store.ts";
import { PROJECT_TEMPLATES } from "../templates/catalogue.ts";
import { templateRoutes } from "./templates.ts";

test("a template behind a link that leads out of the project is not served", async () => {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "lanebook-templates-")));
  const store = openStore(join(root, "home"));
  onTestFinished(() => {
    store.close();
    fs.rmSync(root, { recursive: true });
  });
  const project = join(root, "project");
  const folder = join(project, PROJECT_TEMPLATES);
  fs.mkdirSync(folder, { recursive: true });
  for (const file of [join(root, "private.md"), join(folder, "own.md")]) fs.writeFileSync(file, "::git{action=push}\n");
  fs.symlinkSync(join(root, "private.md"), join(folder, "linked.md"));

  const listed = await (await templateRoutes({ project, store, onClose() {} } as any).request("/")).json();
  expect(listed.filter(({ path }) => path).map(({ name }) => name)).toEqual(["own"]);
});
