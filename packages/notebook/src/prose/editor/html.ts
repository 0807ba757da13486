import { fromDom } from "hast-util-from-dom";
import { toMdast } from "hast-util-to-mdast";
import type { Root } from "mdast";
import { NO_DEFINITIONS } from "../markdown/parse.ts";
import { rewrite } from "../writing/rewrite.ts";

/** A document made by `DOMParser` runs no script and loads nothing. */
export function htmlToMarkdown(html: string): string | undefined {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  // Google Docs wraps all that is copied in bold that it then switches off.
  for (const wrapper of body.querySelectorAll("b[id^=docs-internal-guid]")) wrapper.replaceWith(...wrapper.childNodes);
  const { children } = toMdast(fromDom(body), { nodeHandlers: { comment: () => undefined } }) as Root;
  return rewrite("", children, { definitions: NO_DEFINITIONS, ending: "\n" })?.text;
}
