import manifest from "../../../../package.json" with { type: "json" };
import type { Settings } from "../project/settings.ts";

/** Where faults in Lanebook are reported, if anywhere: the setting, or else the package's `bugs` address. */
export function issueTracker(settings: Settings): string | undefined {
  const { bugs } = manifest as { bugs?: string | { url?: string } };
  return settings.issueTracker ?? (typeof bugs === "string" ? bugs : bugs?.url);
}
