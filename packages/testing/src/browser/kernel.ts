import type { Started } from "../command.ts";
import type { Project } from "../project.ts";

export interface TestKernel {
  process: Started;
  /** As printed, with the token. */
  url: string;
  origin: string;
  port: number;
  token: string;
  /** Calls `/api/PATH` with the token: a POST if there is a `body`. */
  fetch(path: string, body?: unknown): Promise<Response>;
}

/** Starts the built `lanebook open` in the project's own environment. It ends with the project. */
export async function startKernel(project: Project, file = ".", port = 0): Promise<TestKernel> {
  const process = project.start(["open", file, "--no-browser", "--port", String(port)]);
  const [url] = await process.waitFor(/^http:\S+(?=\n)/m);
  const address = new URL(url!);
  const token = address.searchParams.get("token")!;
  return {
    process,
    url: address.href,
    origin: address.origin,
    port: Number(address.port),
    token,
    fetch: (path, body) =>
      fetch(`${address.origin}/api${path}`, {
        headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
        ...(body !== undefined && { method: "POST", body: JSON.stringify(body) }),
      }),
  };
}
