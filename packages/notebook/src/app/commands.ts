import type { Command } from "../commands/registry.ts";
import { openOverlay } from "./overlay.ts";
import { PAGES } from "./pages.ts";
import { togglePreference, usePreferences } from "./preferences.ts";
import { navigate } from "./router.ts";

const group = "View";

export const APP_COMMANDS: Command[] = [
  {
    id: "app.palette",
    title: "Show all commands",
    group,
    keys: ["Mod+K", "Mod+Shift+P"],
    hidden: true,
    run: () => openOverlay({ type: "palette" }),
  },
  { id: "app.keys", title: "Keyboard shortcuts", group, keys: ["?"], run: () => openOverlay({ type: "keys" }) },
  { id: "app.open-folder", title: "Open another folder…", group: "File", run: () => navigate("/projects") },
  { id: "app.sidebar", title: "Toggle the sidebar", group, keys: ["Mod+\\"], run: () => togglePreference("sidebar") },
  ...(["light", "dark", "system"] as const).map((theme) => ({
    id: `app.theme.${theme}`,
    title: `Use the ${theme} theme`,
    group,
    enabled: () => usePreferences.getState().theme !== theme,
    run: () => usePreferences.setState({ theme }),
  })),
  ...[{ path: "/", title: "Pipelines" }, ...PAGES.filter((page) => page.icon)].map(({ path, title }) => ({
    id: `app.go.${path}`,
    title: `Go to ${title}`,
    group: "Go to",
    run: () => navigate(path),
  })),
];
