import type { Box } from "@lanebook/lanes";
import type { Viewport } from "@xyflow/react";
import type { Size } from "../useSize.ts";

export const LEAST_ZOOM = 0.2;
/** Below this, titles cannot be read. */
const LEGIBLE_ZOOM = 0.65;
const CLEARANCE = 56;

function centred(picture: Size, frame: Size, zoom: number, y: number): Viewport {
  return { x: Math.max(0, Math.round((frame.width - picture.width * zoom) / 2)), y, zoom };
}

/** As much of the picture's width as stays legible. */
export function fitWidth(picture: Size, frame: Size, y = 0): Viewport {
  return centred(picture, frame, Math.max(LEGIBLE_ZOOM, Math.min(1, frame.width / picture.width)), y);
}

/** All of the picture or, if it is huge, as much of its start as can still be made out. */
export function fitWhole(picture: Size, frame: Size): Viewport {
  const zoom = Math.min(1, frame.width / picture.width, frame.height / picture.height);
  return centred(picture, frame, Math.max(LEAST_ZOOM, zoom), 0);
}

/** The least move that shows the box. Absent if it shows already. */
export function bringIntoView(box: Box, frame: Size, { x, y, zoom }: Viewport): Viewport | undefined {
  const shift = (offset: number, start: number, length: number, room: number): number => {
    const [near, far] = [offset + start * zoom, offset + (start + length) * zoom];
    if (near < 0) return Math.min(CLEARANCE - near, Math.max(-offset, -near));
    return far > room ? room - CLEARANCE - far : 0;
  };
  const [right, down] = [shift(x, box.x, box.width, frame.width), shift(y, box.y, box.height, frame.height)];
  return right === 0 && down === 0 ? undefined : { x: x + right, y: y + down, zoom };
}
