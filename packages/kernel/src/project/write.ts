import { HTTPException } from "hono/http-exception";
import type { Refusal } from "../runs/requests.ts";
import { changing } from "../server/files/disk.ts";
import { confine } from "../server/paths.ts";
import { refusal } from "./refusal.ts";

/** Does `change` to a file that must be inside the project. What stands in its way comes back as a refusal. */
export function changeFile<Result>(project: string, path: string, change: (file: string) => Result): Result | Refusal {
  try {
    return changing(() => change(confine(project, path)));
  } catch (error) {
    if (!(error instanceof HTTPException)) throw error;
    return refusal("unwritable", `cannot write ${path}. ${error.message}`, "Check the path and its permissions.");
  }
}
