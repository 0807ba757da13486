import { type CSSProperties, type RefObject, useCallback, useLayoutEffect, useState } from "react";

/** Firefox lays out nothing taller than about 17 million pixels. Past this, the scroll bar stands for more than it spans. */
const TALLEST_PX = 15_000_000;
const SPARE_ROWS = 12;

export interface RowWindow {
  first: number;
  /** Exclusive. */
  end: number;
  /** For the scroller's only child, and for the element inside it that holds the rows. */
  trackStyle: CSSProperties;
  rowsStyle: CSSProperties;
  /** Brings a row to the middle. */
  scrollToRow(row: number): void;
}

/** Which of any number of equally tall rows to draw in `scroller`. `atEnd` gives the last ones, ahead of the scroll. */
export function useRowWindow(
  scroller: RefObject<HTMLElement | null>,
  total: number,
  rowHeight: number,
  atEnd = false,
): RowWindow {
  const [scrollTop, setScrollTop] = useState(0);
  const [viewHeight, setViewHeight] = useState(400);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const onScroll = (): void => setScrollTop(element.scrollTop);
    const sizes = new ResizeObserver(() => setViewHeight(element.clientHeight));
    sizes.observe(element);
    element.addEventListener("scroll", onScroll, { passive: true });
    return () => {
      sizes.disconnect();
      element.removeEventListener("scroll", onScroll);
    };
  }, [scroller]);

  const height = Math.min(total * rowHeight, TALLEST_PX);
  const range = Math.max(0, height - viewHeight);
  const scale = height < TALLEST_PX ? 1 : (total * rowHeight - viewHeight) / range;
  const top = atEnd ? range : Math.min(scrollTop, range);
  const first = Math.max(0, Math.floor((top * scale) / rowHeight) - SPARE_ROWS);
  return {
    first,
    end: Math.min(total, first + Math.ceil(viewHeight / rowHeight) + 2 * SPARE_ROWS),
    trackStyle: { height, overflowY: "clip" },
    rowsStyle: { position: "relative", top: Math.round(top - top * scale + first * rowHeight) },
    scrollToRow: useCallback(
      (row) => scroller.current?.scrollTo({ top: (row * rowHeight - scroller.current.clientHeight / 2) / scale }),
      [scroller, rowHeight, scale],
    ),
  };
}
