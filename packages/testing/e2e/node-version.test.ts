import { spawnSync } from "node:child_process";
import { BIN } from "@lanebook/testing";
import { expect, test } from "vitest";

test("an older Node is refused by name", () => {
  const script = 'Object.defineProperty(process.versions, "node", { value: "24.1.0" }); require(process.argv[1])';
  expect(spawnSync(process.execPath, ["-e", script, BIN], { env: {}, encoding: "utf8" })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("needs Node 26 or later, and this is Node 24.1.0"),
  });
});
