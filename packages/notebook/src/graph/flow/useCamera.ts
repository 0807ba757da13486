import type { Box } from "@lanebook/lanes";
import { type CoordinateExtent, type ReactFlowProps, useReactFlow, type Viewport } from "@xyflow/react";
import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { shallow } from "zustand/shallow";
import type { ViewHandle } from "../Toolbar.tsx";
import type { Size } from "../useSize.ts";
import { type Region, regionOf } from "./culling.ts";
import type { Offsets } from "./elements.ts";

const LEAST_ZOOM = 0.2;
/** Below this, titles cannot be read. */
const LEGIBLE_ZOOM = 0.7;
const CLEARANCE = 56;
/** How far past its edges the picture can be panned. */
const SLACK = 120;
const GLIDE = { duration: 200, interpolate: "linear" } as const;

function centred(picture: Size, frame: Size, zoom: number): Viewport {
  return { x: Math.max(0, Math.round((frame.width - picture.width * zoom) / 2)), y: 0, zoom };
}

/** As much of the picture's width as stays legible. */
function fitWidth(picture: Size, frame: Size): Viewport {
  return centred(picture, frame, Math.max(LEGIBLE_ZOOM, Math.min(1, frame.width / picture.width)));
}

/** All of the picture or, if it is huge, as much of its start as can still be made out. */
function fitWhole(picture: Size, frame: Size): Viewport {
  const zoom = Math.min(1, frame.width / picture.width, frame.height / picture.height);
  return centred(picture, frame, Math.max(LEAST_ZOOM, zoom));
}

/** The least move that shows the box. Absent if it shows already. */
function bringIntoView(box: Box, frame: Size, { x, y, zoom }: Viewport): Viewport | undefined {
  const shift = (offset: number, start: number, length: number, room: number): number => {
    const [near, far] = [offset + start * zoom, offset + (start + length) * zoom];
    if (near < 0) return Math.min(CLEARANCE - near, Math.max(-offset, -near));
    return far > room ? room - CLEARANCE - far : 0;
  };
  const [right, down] = [shift(x, box.x, box.width, frame.width), shift(y, box.y, box.height, frame.height)];
  return right === 0 && down === 0 ? undefined : { x: x + right, y: y + down, zoom };
}

/** All that can be panned to, so that the picture is never lost. It is no smaller than what the frame shows. */
function reachOf(picture: Size, frame: Size, zoom: number, offsets: Offsets | undefined): CoordinateExtent {
  const dragged = [...(offsets?.values() ?? [])].flat().reduce((most, by) => Math.max(most, Math.abs(by)), 0);
  const beside = dragged + Math.max(SLACK, frame.width / zoom - picture.width);
  return [
    [-beside, -dragged],
    [picture.width + beside, dragged + Math.max(picture.height + SLACK, frame.height / zoom)],
  ];
}

interface Camera extends ViewHandle {
  region: Region;
  reveal(box: Box): void;
  props: Pick<ReactFlowProps, "defaultViewport" | "minZoom" | "maxZoom" | "translateExtent" | "onMove">;
}

interface CameraOptions {
  /** Rather than in the middle, so that a new lane moves no other. */
  keepsLeft: boolean;
  offsets?: Offsets;
}

/** Which part of a picture shows in a frame. The zoom follows the picture's width until the person sets one. */
export function useCamera({ width, height }: Size, frame: Size, { keepsLeft, offsets }: CameraOptions): Camera {
  const flow = useReactFlow();
  const picture = useMemo(() => ({ width, height }), [width, height]);
  const fitted = (): Viewport => ({ ...fitWidth(picture, frame), ...(keepsLeft && { x: 0 }) });
  const [defaultViewport] = useState(fitted);
  const latest = useRef({ viewport: defaultViewport, isChosen: false });
  // Only a change of region or zoom draws anything, so most frames of a pan do not.
  const [region, setRegion] = useState(regionOf(defaultViewport, frame));
  const [zoom, setZoom] = useState(defaultViewport.zoom);

  function watch(viewport: Viewport): void {
    const next = regionOf(viewport, frame);
    if (!shallow(next, region)) setRegion(next);
    setZoom(viewport.zoom);
  }
  const follow = useEffectEvent(() => {
    const [{ viewport, isChosen }, next] = [latest.current, fitted()];
    watch(viewport);
    if (isChosen || next.zoom === viewport.zoom) return;
    void flow.setViewport({ ...next, y: (viewport.y * next.zoom) / viewport.zoom }, GLIDE);
  });
  useEffect(() => follow(), [width, frame]);

  return {
    region,
    fit() {
      latest.current.isChosen = true;
      void flow.setViewport(fitWhole(picture, frame), GLIDE);
    },
    reveal(box) {
      const { viewport, isChosen } = latest.current;
      // A move would cut short the zoom that the same edit has just begun, so it takes that along.
      const { zoom: wanted } = isChosen ? viewport : fitted();
      const scale = wanted / viewport.zoom;
      const next = bringIntoView(box, frame, { x: viewport.x * scale, y: viewport.y * scale, zoom: wanted });
      if (next) void flow.setViewport(next, GLIDE);
    },
    props: {
      defaultViewport,
      minZoom: LEAST_ZOOM,
      maxZoom: 1.6,
      translateExtent: useMemo(() => reachOf(picture, frame, zoom, offsets), [picture, frame, zoom, offsets]),
      onMove(gesture, viewport) {
        const { viewport: before, isChosen } = latest.current;
        latest.current = { viewport, isChosen: isChosen || (Boolean(gesture) && viewport.zoom !== before.zoom) };
        watch(viewport);
      },
    },
  };
}
