import { Fragment, type HTMLAttributes, memo, useMemo } from "react";
import { blockElement, type Scope } from "./elements.tsx";
import { collectDefinitions, type Definitions, parseChunks, parseNodes } from "./parse.ts";
import "./markdown.css";

export interface MarkdownProps extends HTMLAttributes<HTMLElement> {
  source: string;
  /** The path of the document in the project, for relative links and images. Default: the project's top. */
  base?: string;
  /** Link definitions of the whole document. Default: those in `source`. */
  definitions?: Definitions;
}

const MarkdownChunk = memo(function MarkdownChunk(scope: Scope & { text: string }) {
  return parseNodes(scope.text, scope.definitions).map((node, index) => (
    <Fragment key={index}>{blockElement(node, scope)}</Fragment>
  ));
});

/** Untrusted markdown, rendered. Nothing in it runs or loads from elsewhere; a growing text redraws only its end. */
export const Markdown = memo(function Markdown({
  source,
  base = "",
  definitions,
  className,
  ...attributes
}: MarkdownProps) {
  const known = useMemo(() => definitions ?? collectDefinitions([source]), [definitions, source]);
  return (
    <div {...attributes} className={className ? `markdown ${className}` : "markdown"}>
      {parseChunks(source, known).map((chunk, index) => (
        <MarkdownChunk key={index} text={chunk.text} base={base} definitions={known} />
      ))}
    </div>
  );
});
