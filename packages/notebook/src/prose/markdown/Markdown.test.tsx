import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Markdown } from "./Markdown.tsx";
import { collectDefinitions, NO_DEFINITIONS, parseChunks } from "./parse.ts";

const html = (source, props = {}) => renderToStaticMarkup(<Markdown source={source} {...props} />);

test("raw HTML is shown as text", () => {
  const page = html("<script>alert(1)</script>\n\nA <img src=x onerror=alert(1)> tag");
  expect(page).not.toMatch(/<script|<img/);
  expect(page).toContain("&lt;script&gt;alert(1)");
});

test.each(["javascript:alert(1)", "JaVa&#x09;Script:alert(1)", "data:text/html,x", "file:///etc/passwd"])(
  "a link to %s goes nowhere",
  (url) => expect(html(`[here](${url}) ![there](${url})`)).not.toMatch(/href=|src=/),
);

test("project images load through the kernel, and remote ones become links", () => {
  expect(html("![a](../img/a%20b.png)", { base: "docs/x/y.md" })).toContain("image?path=docs%2Fimg%2Fa%20b.png");
  for (const url of ["https://example.com/a.png", "//example.com/a.png"]) {
    expect(html(`![a](${url})`)).not.toContain("<img");
    expect(html(`![a](${url})`)).toContain('href="https://example.com/a.png"');
  }
});

test("a link finds its definition in another run of prose", () => {
  const definitions = collectDefinitions(["[The Docs]: https://example.com/docs\n"]);
  expect(html("See [the docs] and [this].", { definitions })).toMatch(/href="https:\/\/example.com\/docs".*\[this\]/);
});

test("blank lines inside a fence, a comment or a list do not split it", () => {
  const source = "```\na\n\nb\n\nc\n```\n\n<!--\n\nhidden\n\n-->\n\n- a\n\n- b\n\nend";
  const types = parseChunks(source, NO_DEFINITIONS).flatMap((chunk) => chunk.nodes.map((node) => node.type));
  expect(types).toEqual(["code", "html", "list", "paragraph"]);
});

test.each([
  ["emphasis", `${"*a **a ".repeat(1700)}end${" a** a*".repeat(1700)}`],
  ["stars", `${"*".repeat(12_000)}end${"*".repeat(12_000)}`],
  ["quotes", `${"> ".repeat(12_000)}end`],
  ["addresses", `${"www.a_".repeat(4000)}end`],
])("24 KB of nested %s stays shallow and keeps its text", (_name, source) => {
  const page = html(source);
  expect(page).toContain("end");
  expect(page.split("<").length).toBeLessThan(1000);
});
