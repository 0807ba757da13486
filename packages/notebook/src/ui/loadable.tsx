import { type ComponentType, type ReactNode, useEffect } from "react";
import { create } from "zustand";

export interface Loadable<Module> {
  load: () => void;
  /** The module, which the first use starts to load. A failed load is thrown to the nearest error boundary. */
  use: () => Module | undefined;
}

/**
 * Code that loads on demand, or ahead of it. Unlike `lazy` it never suspends, which would hold back its first
 * appearance by up to 300 ms and lose the keys typed meanwhile.
 */
export function loadable<Module>(importModule: () => Promise<Module>): Loadable<Module> {
  const useLoad = create<{ module?: Module; error?: unknown }>(() => ({}));
  let started = false;
  function load(): void {
    if (started) return;
    started = true;
    importModule().then(
      (module) => useLoad.setState({ module }, true),
      (error: unknown) => {
        started = false;
        useLoad.setState({ error });
      },
    );
  }
  function useModule(): Module | undefined {
    const { module, error } = useLoad();
    useEffect(load, []);
    if (error) throw new Error("Part of the notebook did not load. Is the kernel still running?", { cause: error });
    return module;
  }
  return { load, use: useModule };
}

export function loadableComponent<Props extends object>(
  importComponent: () => Promise<ComponentType<Props>>,
  Meanwhile?: ComponentType,
): ((props: Props) => ReactNode) & { load: () => void } {
  const { load, use: useComponent } = loadable(async () => ({ Component: await importComponent() }));
  function Loaded(props: Props): ReactNode {
    const module = useComponent();
    return module ? <module.Component {...props} /> : Meanwhile && <Meanwhile />;
  }
  return Object.assign(Loaded, { load });
}

export function whenIdle(work: () => void): void {
  // Safari has no idle callback.
  if (typeof requestIdleCallback === "function") requestIdleCallback(work, { timeout: 1000 });
  else setTimeout(work, 50);
}

/** Leaves the next frame to what has just changed. A hidden tab has no frames, and waits a moment instead. */
export function afterPaint(work: () => void): void {
  const frame = requestAnimationFrame(() => {
    clearTimeout(timer);
    // A message is the first task after the frame, and unlike an idle callback it comes however busy the page is.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => (port1.close(), work());
    port2.postMessage(null);
  });
  const timer = setTimeout(() => (cancelAnimationFrame(frame), work()), 100);
}

/** For loading ahead: it leaves the first second to what the page needs to be shown and edited. */
export function afterStart(work: () => void): void {
  setTimeout(() => whenIdle(work), 1000);
}
