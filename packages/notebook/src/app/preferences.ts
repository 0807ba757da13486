import { create } from "zustand";
import { persist } from "zustand/middleware";

export type Theme = "system" | "light" | "dark";

interface Preferences {
  theme: Theme;
  sidebar: boolean;
  panel: boolean;
  panelWidth: number;
}

/** In localStorage, which unlike IndexedDB can be read before the first paint. */
export const usePreferences = create<Preferences>()(
  persist((): Preferences => ({ theme: "system", sidebar: innerWidth >= 900, panel: false, panelWidth: 420 }), {
    name: "lanebook.preferences",
  }),
);

export function togglePreference(name: "sidebar" | "panel"): void {
  usePreferences.setState((state) => ({ [name]: !state[name] }));
}
