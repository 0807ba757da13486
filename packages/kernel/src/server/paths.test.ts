import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { confine } from "./paths.ts";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "lanebook-paths-")));
const project = join(folder, "project");
mkdirSync(join(project, "docs"), { recursive: true });
mkdirSync(join(folder, "project-2"));
symlinkSync("docs", join(project, "inward"));
symlinkSync("../project-2", join(project, "outward"));
symlinkSync("../nothing.md", join(project, "dangling.md"));
symlinkSync("outward/../nothing.md", join(project, "roundabout.md"));
afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ["docs/new/plan.md", "docs/new/plan.md"],
  ["inward/plan.md", "docs/plan.md"],
  ["..notes.md", "..notes.md"],
  [join(project, "a.md"), "a.md"],
])("%s is inside the project", (path, real) => {
  expect(confine(project, path)).toBe(join(project, real));
});

test.each(["..", "../project-2/a.md", "outward/a.md", "dangling.md", "roundabout.md", join(folder, "a.md")])(
  "%s is refused",
  (path) => {
    expect(() => confine(project, path)).toThrow("outside the project");
  },
);
