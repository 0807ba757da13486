/** Stands in for the project's folder while a relative address is resolved. */
const PROJECT = "https://project.invalid";

const encodePath = (path: string) => path.split("/").map(encodeURIComponent).join("/");

export type Address =
  | { to: "web"; href: string }
  | { to: "heading"; href: string }
  | { to: "project"; path: string; hash: string }
  | { to: "nothing" };

/** Where a link or image in the document at `base` points. Schemes that could run something point nowhere. */
export function resolveAddress(url: string, base: string): Address {
  if (url.startsWith("#")) return { to: "heading", href: url };
  try {
    const target = new URL(url, `${PROJECT}/${encodePath(base)}`);
    if (target.origin === PROJECT) {
      return { to: "project", path: decodeURIComponent(target.pathname.slice(1)), hash: target.hash };
    }
    return /^(?:https?|mailto):$/.test(target.protocol) ? { to: "web", href: target.href } : { to: "nothing" };
  } catch {
    return { to: "nothing" };
  }
}

export function linkHref(url: string, base: string): string | undefined {
  const address = resolveAddress(url, base);
  if (address.to === "web" || address.to === "heading") return address.href;
  if (address.to === "project" && /\.(?:md|markdown)$/i.test(address.path)) {
    return `/file/${encodePath(address.path)}${address.hash}`;
  }
  return undefined;
}

/** Only the project's own images load: fetching a remote one would tell its host that the file was opened. */
export function imageSource(url: string, base: string): string | undefined {
  const address = resolveAddress(url, base);
  return address.to === "project" ? `/api/files/image?path=${encodeURIComponent(address.path)}` : undefined;
}
