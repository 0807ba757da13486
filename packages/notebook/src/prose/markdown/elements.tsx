import type { Nodes, Parents, Table } from "mdast";
import { Fragment, type ReactNode } from "react";
import { wholeSpelling } from "../writing/spelling.ts";
import { imageSource, linkHref } from "./addresses.ts";
import type { Definitions } from "./parse.ts";

export interface Scope {
  /** The document's path in the project, which relative addresses start from. */
  base: string;
  definitions: Definitions;
}

function link(url: string, title: string | null | undefined, content: ReactNode, base: string): ReactNode {
  const href = linkHref(url, base);
  const target = href && !/^[#/]/.test(href) ? "_blank" : undefined;
  return (
    <a href={href} title={title ?? url} target={target} rel="noopener noreferrer">
      {content}
    </a>
  );
}

function image(url: string, alt: string | null | undefined, base: string, inLink: boolean): ReactNode {
  const source = imageSource(url, base);
  if (source) return <img src={source} alt={alt ?? ""} loading="lazy" />;
  const label = <span className="markdown-remote-image">{alt || "Image"}</span>;
  return inLink ? label : link(url, `Remote images are not loaded: ${url}`, label, base);
}

function table(node: Table, scope: Scope): ReactNode {
  return (
    <table>
      <tbody>
        {node.children.map((row, rowIndex) => {
          const Cell = rowIndex === 0 ? "th" : "td";
          return (
            <tr key={rowIndex}>
              {row.children.map((cell, column) => (
                <Cell key={column} style={{ textAlign: node.align?.[column] ?? undefined }}>
                  {children(cell, scope, false)}
                </Cell>
              ))}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function children(parent: Parents, scope: Scope, inLink: boolean): ReactNode {
  const holdsBlocks = parent.type === "blockquote" || parent.type === "listItem";
  return parent.children.map((child, index) => (
    <Fragment key={index}>{holdsBlocks ? blockElement(child, scope) : element(child, scope, inLink)}</Fragment>
  ));
}

/** A block as React elements. Whatever has no safe rendering, raw HTML above all, is shown as it was typed. */
export function blockElement(node: Nodes, scope: Scope): ReactNode {
  if (node.type !== "html" && node.type !== "definition" && node.type !== "footnoteDefinition") {
    return element(node, scope, false);
  }
  return <pre className="markdown-source">{wholeSpelling(node)}</pre>;
}

function element(node: Nodes, scope: Scope, inLink: boolean): ReactNode {
  const inside = (parent: Parents) => children(parent, scope, inLink);
  switch (node.type) {
    case "text":
      return node.value.replace(/\r?\n/g, " ");
    case "paragraph":
      return <p>{inside(node)}</p>;
    case "heading": {
      const Heading = `h${node.depth}` as const;
      return <Heading>{inside(node)}</Heading>;
    }
    case "emphasis":
      return <em>{inside(node)}</em>;
    case "strong":
      return <strong>{inside(node)}</strong>;
    case "delete":
      return <del>{inside(node)}</del>;
    case "inlineCode":
      return <code>{node.value.replace(/\r?\n/g, " ")}</code>;
    case "break":
      return <br />;
    case "thematicBreak":
      return <hr />;
    case "blockquote":
      return <blockquote>{inside(node)}</blockquote>;
    case "code":
      return (
        <pre className="markdown-code" data-language={node.lang ?? undefined}>
          {node.value.replace(/\r\n?/g, "\n")}
        </pre>
      );
    case "list":
      return node.ordered ? <ol start={node.start ?? 1}>{inside(node)}</ol> : <ul>{inside(node)}</ul>;
    case "listItem":
      return <li data-task={node.checked == null ? undefined : node.checked ? "done" : "open"}>{inside(node)}</li>;
    case "table":
      return table(node, scope);
    case "link":
      return link(node.url, node.title, children(node, scope, true), scope.base);
    case "linkReference": {
      const definition = scope.definitions.get(node.identifier);
      return link(definition?.url ?? "", definition?.title, children(node, scope, true), scope.base);
    }
    case "image":
      return image(node.url, node.alt, scope.base, inLink);
    case "imageReference":
      return image(scope.definitions.get(node.identifier)?.url ?? "", node.alt, scope.base, inLink);
    default:
      return <span className="markdown-source">{wholeSpelling(node)}</span>;
  }
}
