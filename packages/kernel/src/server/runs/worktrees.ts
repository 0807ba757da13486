import { parsePipeline } from "@lanebook/document";
import type { Key } from "@lanebook/engine";
import { type ItemChanges, itemChanges } from "../../git/changes.ts";
import { worktreeFolder } from "../../git/worktree-names.ts";
import { readRecord } from "../../git/worktrees/records.ts";
import { maskBytes, spellingsOf } from "../../secrets/masking.ts";
import { createSecrets, secretsSeen } from "../../secrets/secrets.ts";
import type { Kernel } from "../kernel.ts";

export interface KeptWorktree extends ItemChanges {
  folder: string;
}

/** What an item that did not finish has left in its worktree, as it is now. Null if it has none. */
export async function keptWorktree({ store, project }: Kernel, run: string, item: Key): Promise<KeptWorktree | null> {
  const record = readRecord(store.home, run, item);
  const [started] = store.events(run, 0, 1);
  if (record?.state !== "ready" || started?.type !== "run-started") return null;
  const folder = worktreeFolder(store.home, record.name);
  const { files, diff } = await itemChanges(folder, record.base);

  // The run may have been another process's, so its declared secrets are looked up again.
  const declared = Object.values(started.sources).flatMap((source) => parsePipeline(source).frontmatter.secrets);
  const names = declared.map(({ name }) => name);
  const seen = [...secretsSeen].flatMap(spellingsOf).map((spelling) => Buffer.from(spelling));
  const { bytes } = maskBytes(Buffer.from(diff), [...createSecrets(project, names).patterns, ...seen], { more: false });
  return { folder, files, diff: bytes.toString() };
}
