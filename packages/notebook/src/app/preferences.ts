import { create } from "zustand";
import { persist } from "zustand/middleware";

export type Theme = "system" | "light" | "dark";

const NARROW = 900;

interface Preferences {
  theme: Theme;
  sidebar: boolean;
  panel: boolean;
  panelWidth: number;
}

/** In localStorage, which unlike IndexedDB can be read before the first paint. */
export const usePreferences = create<Preferences>()(
  persist((): Preferences => ({ theme: "system", sidebar: innerWidth >= NARROW, panel: false, panelWidth: 420 }), {
    name: "lanebook.preferences",
  }),
);

// While a window is narrow, the sidebar lends its room to the document, if the graph takes some too.
let isLent = false;
matchMedia(`(width < ${NARROW}px)`).addEventListener("change", ({ matches }) => {
  const { sidebar, panel } = usePreferences.getState();
  const isOwed = isLent;
  isLent = matches && sidebar && panel;
  if (isLent || isOwed) usePreferences.setState({ sidebar: isOwed });
});

/** The browser keeps preferences by port, so the theme travels to another project's kernel in the address. */
export function withTheme(url: string): string {
  return `${url}#theme=${usePreferences.getState().theme}`;
}

export function takeThemeFromAddress(): void {
  const theme = /^#theme=(system|light|dark)$/.exec(location.hash)?.[1];
  if (!theme) return;
  usePreferences.setState({ theme: theme as Theme });
  history.replaceState(null, "", location.pathname);
}

export function togglePreference(name: "sidebar" | "panel"): void {
  usePreferences.setState((state) => {
    // A narrow window has room beside the document for one of the two.
    const crowded = innerWidth < NARROW && !state[name];
    return { ...(crowded && { sidebar: false, panel: false }), [name]: !state[name] };
  });
}
