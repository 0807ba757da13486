import { Monitor, Moon, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { KernelStatus } from "../api/KernelStatus.tsx";
import { runCommand } from "../commands/registry.ts";
import { useCurrentDocument } from "../document/context.ts";
import { Kbd } from "../ui/Kbd.tsx";
import { Menu } from "../ui/Menu.tsx";
import { type Theme, usePreferences } from "./preferences.ts";
import { ProblemCount } from "./ProblemCount.tsx";

const THEMES = {
  system: { label: "System", icon: Monitor },
  light: { label: "Light", icon: Sun },
  dark: { label: "Dark", icon: Moon },
};

export function StatusBar(): ReactNode {
  const current = usePreferences((state) => state.theme);
  const doc = useCurrentDocument();
  return (
    <footer className="status-bar">
      <KernelStatus />
      <span className="spacer" />
      {doc && <ProblemCount doc={doc} />}
      <button type="button" className="status-item" onClick={() => runCommand("app.palette")}>
        Commands <Kbd keys="Mod+K" />
      </button>
      <Menu
        label="Theme"
        icon={THEMES[current].icon}
        items={(Object.keys(THEMES) as Theme[]).map((theme) => ({
          ...THEMES[theme],
          run: () => usePreferences.setState({ theme }),
        }))}
      />
    </footer>
  );
}
