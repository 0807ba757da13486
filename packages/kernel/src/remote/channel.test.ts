import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Outbox, receive } from "./channel.ts";
import { LONGEST_POST_BYTES } from "./cluster.ts";
import { newKeyPair, sharedKey } from "./sealing.ts";

const [ours, theirs] = [newKeyPair(), newKeyPair()];

function connect() {
  const posts: Buffer[] = [];
  const outbox = new Outbox(
    { post: async (bytes) => void posts.push(bytes) },
    sharedKey(ours.privateKey, theirs.publicKey),
  );
  async function read(privateKey = theirs.privateKey) {
    await outbox.flush();
    const received = [];
    for await (const item of receive<any>(posts, sharedKey(privateKey, ours.publicKey))) received.push(item);
    return received;
  }
  return { posts, outbox, read };
}

test("messages and files of any size arrive whole and in order, in posts that Temporal takes", async () => {
  const folder = mkdtempSync(join(tmpdir(), "lanebook-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [file, noise] = [join(folder, "noise"), randomBytes(1_300_000)];
  writeFileSync(file, noise);
  const texts = [0, 1, 244_990, 3, 700_000].map((length) => "é".repeat(length));
  const { posts, outbox, read } = connect();
  for (const text of texts) outbox.send({ text });
  outbox.sendFile("file", file, 0, 5);
  outbox.sendFile("file", file, 5);
  outbox.sendFile("empty", file, 0, 0);

  const received = await read();
  expect(received.slice(0, 5).map(({ message }) => message.text)).toEqual(texts);
  expect(Buffer.concat(received.slice(5).map(({ bytes }) => bytes)).equals(noise)).toBe(true);
  expect(received.at(-1)?.message).toBe("empty");
  expect(Math.max(...posts.map(({ length }) => length))).toBeLessThanOrEqual(LONGEST_POST_BYTES);
});

test("only the two sides of an attempt can read it", async () => {
  const { outbox, read } = connect();
  outbox.send("a credential");
  await expect(read(newKeyPair().privateKey)).rejects.toThrow("unable to authenticate");
});
