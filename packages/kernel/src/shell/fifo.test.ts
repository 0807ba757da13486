import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Fifo } from "./fifo.ts";

test.each([false, true])(
  "a pipe takes writes larger than itself, serves the next writer and ends (polled: %s)",
  async (polled) => {
    const folder = mkdtempSync(join(tmpdir(), "lanebook-fifo-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const path = join(folder, "pipe");
    execFileSync("mkfifo", [path]);
    const pipe = new Fifo(path, polled);
    let text = "";
    pipe.onData = (chunk) => (text += chunk);
    const write = (script) => once(spawn("sh", ["-c", `exec >"$0"; ${script}`, path], { stdio: "ignore" }), "exit");

    await write("dd if=/dev/zero bs=1000000 count=3");
    expect(pipe.finish()).toBe(true);
    expect(text).toHaveLength(3_000_000);

    text = "";
    await write("echo next");
    pipe.letGo();
    await pipe.ended;
    expect(text).toBe("next\n");
  },
);
