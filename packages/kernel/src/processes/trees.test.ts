import { once } from "node:events";
import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { spawnGuarded } from "./spawn.ts";
import { createTreeTools, newMark } from "./trees.ts";

const DAEMON = `const c = child_process.spawn("sleep", ["300"], { detached: true, stdio: "ignore" }); c.unref()`;
const SCRIPT = `(sleep 300 &); "$0" -e '${DAEMON}'; trap '' TERM; echo ready; read line`;

async function startTree() {
  const mark = newMark();
  const guarded = spawnGuarded("/bin/sh", ["-c", SCRIPT, process.execPath], { env: { ...process.env, [mark]: "1" } });
  onTestFinished(() => guarded.end(0));
  await once(guarded.child.stdout, "data");
  return { ...guarded, tree: { pid: guarded.child.pid, mark } };
}

test.each([
  ["/proc", process.platform === "linux"],
  ["ps", false],
])("by %s, a tree is found and ended whole, and its neighbour is left alone", async (_, hasProc) => {
  const { find, end } = createTreeTools({ ownDescendants: false, hasProc });
  const [{ tree }, neighbour] = await Promise.all([startTree(), startTree()]);
  const commands = find([tree])[0].map((member) => member.command().split(" ")[0]);
  expect(commands.sort()).toEqual(["/bin/sh", "sleep", "sleep"]);
  await end([tree], 50);
  expect(find([tree, neighbour.tree]).map((members) => members.length)).toEqual([0, 3]);
});

test("what a guarded process left can be ended after it has exited", async () => {
  const { find } = createTreeTools({ ownDescendants: false });
  const { child, end, tree } = await startTree();
  child.stdin.end();
  await once(child, "exit");
  await end();
  expect(find([{ mark: tree.mark }])).toEqual([[]]);
});

test.runIf(process.platform === "linux")("a parent is told to end before its child, whatever their ids", async () => {
  const { child, end } = spawnGuarded("/bin/sh", ["-c", "sleep 300 & echo $!; wait"]);
  const [sleeper] = await once(child.stdout, "data");
  const listed = vi.spyOn(fs, "readdirSync").mockReturnValue([`${Number(sleeper)}`, `${child.pid}`]);
  const kill = vi.spyOn(process, "kill");
  onTestFinished(() => [listed, kill].forEach((spy) => spy.mockRestore()));
  await end();
  expect(kill.mock.calls.slice(0, 2)).toEqual([
    [child.pid, "SIGTERM"],
    [Number(sleeper), "SIGTERM"],
  ]);
});
