import { formatCount } from "@lanebook/engine";
import { toast } from "sonner";
import { api, onResync, subscribe } from "../api/index.ts";
import { navigate } from "../app/router.ts";

const NAMES_SHOWN = 5;

function tell(names: string[], one: string, verb: string): void {
  if (names.length === 0) return;
  const listed = names.slice(0, NAMES_SHOWN).join(", ") + (names.length > NAMES_SHOWN ? ", …" : "");
  toast(names.length === 1 ? `${one}: ${listed}` : `${formatCount(names.length, "agent")} ${verb}`, {
    description: names.length > 1 ? listed : undefined,
    action: { label: "Show", onClick: () => navigate("/agents") },
  });
}

/** Announces the agents that arrive from outside, on whichever page. Returns the function that stops it. */
export function announceAgents(): () => void {
  // A kernel that cannot be reached has a banner of its own.
  const watch = (): void => void api.agents.watch.$post().catch(() => {});
  const stops = [
    onResync(watch),
    subscribe("agents-changed", ({ added, changed }) => {
      tell(added, "New agent", "arrived");
      tell(changed, "Agent changed", "changed");
    }),
  ];
  watch();
  return () => stops.forEach((stop) => stop());
}
