import { clearFaults, defaultHome, faultLog, readFaults } from "@lanebook/kernel";
import { type Ending, EXIT } from "../command.ts";
import { inertLine } from "../output/inert.ts";
import { print, printJson } from "../output/streams.ts";

export function errors({ clear, json }: { clear?: boolean; json?: boolean }): Ending {
  const home = defaultHome();
  if (clear) clearFaults(home);
  const faults = readFaults(home);
  // The latest comes last, where a terminal leaves it in sight.
  const lines = faults
    .toReversed()
    .flatMap(({ at, source, during, times, versions, detail }) => [
      `${at}  ${source}  ${during}${times > 1 ? `  (${times} times)` : ""}`,
      versions,
      ...detail.split("\n"),
      "",
    ]);
  if (json) printJson(faults);
  else print(faults.length > 0 ? lines.map(inertLine).join("\n") : `No faults are in ${inertLine(faultLog(home))}.`);
  return EXIT.succeeded;
}
