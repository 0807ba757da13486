import { decodePath, navigate } from "../app/router.ts";

const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, "")
    .replaceAll(" ", "-");

/** Goes where a link in prose points. `href` comes from `linkHref`. */
export function followLink(href: string | undefined): void {
  if (!href) return;
  if (href.startsWith("/")) return navigate(href);
  if (!href.startsWith("#")) return void open(href, "_blank", "noopener,noreferrer");
  const wanted = decodePath(href.slice(1)).toLowerCase();
  const headings = document.querySelectorAll("[data-prose] :is(h1, h2, h3, h4, h5, h6)");
  [...headings].find((heading) => anchorOf(heading.textContent) === wanted)?.scrollIntoView();
}
