import type { CellStatus } from "@lanebook/engine";
import type { GraphNode } from "../graph/model.ts";

/** What XML cannot hold at all: most control characters, lone surrogates and two non-characters. */
const UNWRITABLE = /[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu;

export function escapeXml(text: string): string {
  return text.replaceAll(UNWRITABLE, " ").replaceAll(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

type Attributes = Record<string, string | number | undefined>;

/** Attribute values are escaped here. `content` is markup. */
export function element(name: string, attributes: Attributes, content = ""): string {
  const written = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined
      ? []
      : ` ${key}="${typeof value === "number" ? Math.round(value * 10) / 10 : escapeXml(value)}"`,
  );
  return `<${name}${written.join("")}${content === "" ? "/>" : `>${content}</${name}>`}`;
}

/** Text cut to about `width` pixels. An SVG file cannot measure its font, so this goes by usual widths. */
export function label(text: string, attributes: Attributes, width: number, fontSize: number): string {
  let used = 0;
  let fitted = "";
  for (const character of text) {
    used +=
      fontSize *
      (character > "\u2e7f" ? 1 : /[A-Zmw@]/.test(character) ? 0.75 : /[iljtf.,:' ]/.test(character) ? 0.33 : 0.58);
    if (used > width) {
      fitted = `${fitted.replace(/.$/su, "")}…`;
      break;
    }
    fitted += character;
  }
  return element("text", { ...attributes, "font-size": fontSize }, escapeXml(fitted));
}

export function tooltip({ title, detail, status }: GraphNode): string {
  return element("title", {}, escapeXml([title, status, detail].filter(Boolean).join(" · ")));
}

export const INK = {
  text: "#1c2028",
  muted: "#646c7b",
  line: "#9aa1ae",
  faint: "#e3e5ea",
  lane: "#f4f6f9",
  page: "#ffffff",
} as const;

export const STATUS_COLOURS: Record<CellStatus, string> = {
  pending: "#b7bdc8",
  running: "#2563eb",
  waiting: "#6d3fd1",
  succeeded: "#1a8a4a",
  failed: "#d12f2f",
  skipped: "#b7bdc8",
  blocked: "#b7bdc8",
  cancelled: "#b98200",
  interrupted: "#b98200",
};

export const KIND_COLOURS: Record<GraphNode["kind"], string> = {
  shell: "#0b7263",
  ai: "#a84a0c",
  turn: "#a84a0c",
  subagent: "#a84a0c",
  git: "#b02a68",
  approval: "#6d3fd1",
  pipeline: "#0b6b94",
  parallel: "#2a55c4",
  group: "#535c6d",
  each: "#4d7010",
  item: "#4d7010",
  items: "#4d7010",
  loop: "#8f2fad",
  round: "#8f2fad",
};

export function picture(width: number, height: number, parts: string[]): string {
  const attributes = {
    xmlns: "http://www.w3.org/2000/svg",
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": "Swimlanes",
    "font-family": "Inter, system-ui, sans-serif",
  };
  return element("svg", attributes, `\n${[element("rect", { width, height, fill: INK.page }), ...parts].join("\n")}\n`);
}
