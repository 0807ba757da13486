import { ApiError } from "./client.ts";

/**
 * Makes `read` safe to ask for at any rate: one call at a time, and one more after it if it was asked for meanwhile.
 * A kernel that cannot be reached is no error here, since its return starts a resync.
 */
export function refresher(read: () => Promise<void>, onRefusal?: (error: ApiError) => void): () => void {
  let state: "idle" | "reading" | "again" = "idle";
  const refresh = (): void => {
    if (state !== "idle") return void (state = "again");
    state = "reading";
    void read()
      .catch((error: unknown) => {
        if (!(error instanceof ApiError)) reportError(error);
        else if (error.status !== 0 && error.status !== 401) onRefusal?.(error);
      })
      .finally(() => {
        const again = state === "again";
        state = "idle";
        if (again) refresh();
      });
  };
  return refresh;
}
