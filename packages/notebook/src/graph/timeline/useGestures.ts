import { type RefObject, useEffect, useEffectEvent } from "react";

export interface Gestures {
  /** By a share of the width. */
  pan: (share: number) => void;
  zoom: (factor: number, around?: number) => void;
}

const DRAG_PX = 4;
const KEYS: Record<string, (gestures: Gestures) => void> = {
  ArrowLeft: ({ pan }) => pan(-0.15),
  ArrowRight: ({ pan }) => pan(0.15),
  "+": ({ zoom }) => zoom(2),
  "=": ({ zoom }) => zoom(2),
  "-": ({ zoom }) => zoom(0.5),
};

/** Pans on a drag, a sideways scroll or an arrow key, and zooms on a pinch, Ctrl and the wheel, or + and -. */
export function useGestures(
  scroller: RefObject<HTMLElement | null>,
  axis: RefObject<HTMLElement | null>,
  gestures: Gestures,
): void {
  const act = useEffectEvent((use: (gestures: Gestures, plot: DOMRect) => void) => {
    if (axis.current) use(gestures, axis.current.getBoundingClientRect());
  });
  useEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const stop = new AbortController();
    // React's own wheel listener is passive, and could not keep the browser from zooming the page.
    const listen = <Type extends keyof HTMLElementEventMap>(
      type: Type,
      on: (event: HTMLElementEventMap[Type]) => void,
    ): void => element.addEventListener(type, on, { signal: stop.signal, passive: false });
    let last: PointerEvent | undefined;

    listen("wheel", (event) => {
      const { ctrlKey, metaKey, shiftKey, deltaX, deltaY, clientX } = event;
      if (ctrlKey || metaKey) {
        const factor = 2 ** Math.max(-0.5, Math.min(0.5, -deltaY / 50));
        act(({ zoom }, { left, width }) => zoom(factor, Math.max(0, Math.min(1, (clientX - left) / width))));
      } else if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY))
        act(({ pan }, { width }) => pan((deltaX || deltaY) / width));
      else return;
      event.preventDefault();
    });
    listen("keydown", (event) => {
      const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : KEYS[event.key];
      if (!action) return;
      event.preventDefault();
      act(action);
    });
    listen("pointerdown", (event) => (last = event.target === element ? undefined : event));
    listen("pointermove", (event) => {
      if (!last || event.buttons !== 1) return void (last = undefined);
      const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (!element.hasPointerCapture(event.pointerId) && Math.hypot(right, down) < DRAG_PX) return;
      // With the pointer captured, letting go is no click on the bar where the drag began.
      element.setPointerCapture(event.pointerId);
      last = event;
      element.scrollTop -= down;
      act(({ pan }, { width }) => pan(-right / width));
    });
    return () => stop.abort();
  }, [scroller]);
}
