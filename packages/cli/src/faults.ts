import { defaultHome, findProject, recordFault, type Refusal } from "@lanebook/kernel";
import { refuse } from "./command.ts";

/** Logs a bug of our own. Of the arguments it keeps only the first, since the others may hold a run's inputs. */
export function noteFault(error: unknown, command = ""): Refusal {
  const during = `lanebook ${command}`.trim();
  const logged = recordFault(defaultHome(), { source: "cli", during, error, project: currentProject() });
  const detail = error instanceof Error ? (error.stack ?? error.message) : String(error);
  const how = logged ? ': "lanebook errors" prints it with secrets masked.' : ", with this message.";
  return refuse("internal", detail, `This is a fault in Lanebook. Please report it${how}`);
}

/** The fault may be that the working folder is gone. */
function currentProject(): string | undefined {
  try {
    return findProject(".");
  } catch {
    return undefined;
  }
}
