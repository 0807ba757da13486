import type { ReactNode } from "react";
import { loadableComponent } from "../ui/loadable.tsx";
import { ErrorBoundary } from "./ErrorBoundary.tsx";
import { usePreferences } from "./preferences.ts";

const GraphPanel = loadableComponent(async () => (await import("../graph/GraphPanel.tsx")).GraphPanel);

const MIN_WIDTH = 260;
const KEY_STEPS: Record<string, number> = { ArrowLeft: 32, ArrowRight: -32 };

function resize(width: number): void {
  usePreferences.setState({ panelWidth: Math.round(Math.max(MIN_WIDTH, Math.min(width, innerWidth * 0.7))) });
}

export function SidePanel(): ReactNode {
  const width = usePreferences((state) => state.panelWidth);
  return (
    <aside className="side-panel" style={{ width }} aria-label="Graph panel">
      <div
        className="side-panel-grip"
        role="separator"
        tabIndex={0}
        aria-label="Resize the panel"
        aria-orientation="vertical"
        aria-valuenow={width}
        aria-valuemin={MIN_WIDTH}
        aria-valuemax={innerWidth}
        onKeyDown={(event) => resize(width + (KEY_STEPS[event.key] ?? 0))}
        onPointerDown={(event) => {
          event.preventDefault();
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={(event) => {
          if (event.currentTarget.hasPointerCapture(event.pointerId)) resize(innerWidth - event.clientX);
        }}
      />
      <ErrorBoundary>
        <GraphPanel />
      </ErrorBoundary>
    </aside>
  );
}
