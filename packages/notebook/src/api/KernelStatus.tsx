import { GitBranch, Sparkles } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { toast } from "sonner";
import { Banner } from "../ui/Banner.tsx";
import { StatusIcon } from "../ui/StatusIcon.tsx";
import { api, unwrap } from "./client.ts";
import { refresher } from "./refresher.ts";
import { SignIn } from "./SignIn.tsx";
import { onResync, subscribe, useConnection } from "./stream.ts";

const AFTER_RUN_MS = 500;

const CONNECTION = {
  connecting: { words: "Connecting…", status: "pending" },
  connected: { words: "Kernel connected", status: "succeeded" },
  disconnected: { words: "Kernel stopped", status: "failed" },
  locked: { words: "Not signed in", status: "blocked" },
} as const;

/** The status bar's part: the kernel, Claude Code and the branch. */
export function KernelStatus(): ReactNode {
  const connection = useConnection();
  const { words, status } = CONNECTION[connection];
  const [around, setAround] = useState<{ branch?: string; hasClaude: boolean }>();
  useEffect(() => {
    const read = refresher(async () => setAround(await unwrap(api.surroundings.$get())));
    let timer: ReturnType<typeof setTimeout> | undefined;
    const readSoon = (): void => {
      clearTimeout(timer);
      timer = setTimeout(read, AFTER_RUN_MS);
    };
    const stops = [onResync(readSoon), subscribe("run", readSoon), subscribe("settings-changed", read)];
    addEventListener("focus", read);
    readSoon();
    return () => {
      for (const stop of stops) stop();
      removeEventListener("focus", read);
      clearTimeout(timer);
    };
  }, []);
  return (
    <>
      <span className="status-item" data-connection={connection}>
        <span aria-hidden style={{ display: "flex" }}>
          <StatusIcon status={status} size={12} />
        </span>
        {words}
      </span>
      {around?.branch && (
        <span className="status-item truncate" title="The project's branch">
          <GitBranch size={12} aria-hidden />
          {around.branch}
        </span>
      )}
      {around && (
        <button type="button" className="status-item" title="Check Claude Code" onClick={() => void checkClaude()}>
          <Sparkles size={12} aria-hidden />
          {around.hasClaude ? "Claude Code" : "Claude Code not found"}
        </button>
      )}
    </>
  );
}

export async function checkClaude(): Promise<void> {
  const id = toast.loading("Asking Claude Code…");
  const found = await unwrap(api.surroundings.claude.$post()).catch((error: Error) => ({
    problems: [{ message: error.message, fix: undefined }],
  }));
  if ("problems" in found)
    return void toast.error(found.problems[0]?.message, { id, description: found.problems[0]?.fix });
  const name = `Claude Code ${found.version ?? ""}`;
  if (found.loggedIn) toast.success(`${name} is signed in`, { id, description: found.executable });
  else toast.warning(`${name} is not ready`, { id, description: "Run `lanebook doctor` to see what it needs." });
}

/** Says what to do while there is no kernel to work with. */
export function ConnectionBanner(): ReactNode {
  const connection = useConnection();
  if (connection === "connecting" || connection === "connected") return null;
  return (
    <Banner tone="warning">
      {connection === "locked" ? (
        <>
          <strong>This browser is not signed in to the kernel.</strong> Open the address that <code>lanebook</code>{" "}
          printed, with its token, or paste it here.
          <SignIn />
        </>
      ) : (
        <>
          <strong>The kernel has stopped,</strong> so what is shown may be out of date. Start it again with{" "}
          <code>lanebook</code>.
        </>
      )}
    </Banner>
  );
}
