import { errorAt, spanOfOption } from "../checks/pipelines.ts";
import type { Placed } from "../checks/remote.ts";
import type { Problem } from "../runs/requests.ts";
import { connectCluster } from "./cluster.ts";

/** Why `first` could not be sent to a worker. */
export async function checkRemote({ file, cell }: Placed): Promise<Problem[]> {
  const cluster = await connectCluster();
  if (!("problems" in cluster)) await cluster.close();
  return ("problems" in cluster ? cluster.problems : []).map(({ code, message, fix }) =>
    errorAt(file, spanOfOption(cell, "runs-on"), code, message, fix),
  );
}
