import "./prose.css";
import { SquareTerminal } from "lucide-react";
import { type MouseEvent, type ReactNode, type RefObject, useRef, useState, useSyncExternalStore } from "react";
import { fenceToCell } from "../cells/insertion.ts";
import { useDocument } from "../document/context.ts";
import type { Focus } from "../document/store.ts";
import { Button } from "../ui/Button.tsx";
import { EarlyKeys } from "../ui/EarlyKeys.tsx";
import { afterStart, loadable } from "../ui/loadable.tsx";
import { onStandInFocus, STAND_IN } from "../ui/stand-in.ts";
import { SteadyHeight } from "../ui/SteadyHeight.tsx";
import { readSelection } from "./caret.ts";
import { definitionsOf } from "./definitions.ts";
import { runnableFenceAt } from "./fences.ts";
import { followLink } from "./following.ts";
import { aimedAt } from "./handover.ts";
import { Markdown } from "./markdown/Markdown.tsx";
import { NO_DEFINITIONS } from "./markdown/parse.ts";

const editing = loadable(() => import("./editor/ProseEditor.tsx"));
afterStart(editing.load);

interface ProseBlockProps {
  blockKey: string;
  text: string;
  focus?: Focus;
}

/** A run of prose: plain markup, and an editor that looks the same while it has the focus. */
export function ProseBlock({ blockKey, text, focus }: ProseBlockProps): ReactNode {
  const doc = useDocument();
  const [fence, setFence] = useState<{ top: number; code: Element }>();
  const frame = useRef<HTMLDivElement>(null);
  const still = <StaticProse text={text} />;

  function onClick(event: MouseEvent<HTMLElement>): void {
    const target = event.target as Element;
    const markup = target.closest(".markdown");
    if (focus?.editing && target === event.currentTarget) return doc.refocus();
    // While the editor loads, a second click is still on static text.
    if ((focus?.editing && !markup?.matches("[data-stand-in]")) || target.closest("button")) return;
    const selection = markup ? readSelection(markup) : undefined;
    const href = target.closest("a")?.getAttribute("href");
    if (href && selection?.anchor === selection?.focus) {
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      return followLink(href);
    }
    // A selection that reaches into other blocks is for copying.
    if (!selection && getSelection()?.isCollapsed === false) return;
    const caret = { x: event.clientX, y: event.clientY };
    if (selection) aimedAt.set(caret, selection);
    doc.focusBlock(blockKey, caret);
  }

  function editFrom(element: HTMLElement): void {
    const selection = element.matches(".markdown") ? readSelection(element) : undefined;
    if (!selection) return doc.focusBlock(blockKey, "end");
    const nowhere = { x: -1, y: -1 };
    aimedAt.set(nowhere, selection);
    doc.focusBlock(blockKey, nowhere);
  }

  function offerCell(event: MouseEvent<HTMLElement>): void {
    const target = event.target as Element;
    if (target.closest("button")) return;
    const code = target.closest<HTMLElement>(".markdown-code");
    if (!code || runnableFenceAt(code, text) === undefined) return setFence(undefined);
    setFence({ top: code.getBoundingClientRect().top - event.currentTarget.getBoundingClientRect().top, code });
  }

  return (
    <div
      ref={frame}
      className="prose"
      data-prose
      tabIndex={-1}
      onFocus={onStandInFocus(editFrom)}
      onClick={onClick}
      onMouseOver={offerCell}
      onMouseEnter={editing.load}
      onMouseLeave={() => setFence(undefined)}
      onKeyDown={() => setFence(undefined)}
    >
      <SteadyHeight frame={frame} showing={focus?.editing}>
        {focus?.editing ? <Editable blockKey={blockKey} focus={focus} frame={frame} fallback={still} /> : still}
      </SteadyHeight>
      {fence && (
        <Button
          small
          icon={SquareTerminal}
          className="fence-offer"
          style={{ top: fence.top }}
          onClick={() => {
            setFence(undefined);
            // The text may have changed since the offer was made.
            const offset = runnableFenceAt(fence.code, doc.place(blockKey)?.node.text ?? "");
            if (offset !== undefined) fenceToCell(doc, blockKey, offset);
          }}
        >
          Make it a cell
        </Button>
      )}
    </div>
  );
}

const neverChanges = () => () => {};

function StaticProse({ text }: { text: string }): ReactNode {
  const doc = useDocument();
  // Most prose has no links, and need not listen to every key press in the document.
  const linked = text.includes("]");
  const subscribe = linked ? doc.subscribe : neverChanges;
  const definitions = useSyncExternalStore(subscribe, () => (linked ? definitionsOf(doc.getState()) : NO_DEFINITIONS));
  const base = useSyncExternalStore(subscribe, () => doc.getState().path);
  return <Markdown {...STAND_IN} aria-label="Text" source={text} base={base} definitions={definitions} />;
}

interface EditableProps {
  blockKey: string;
  focus: Focus;
  frame: RefObject<HTMLElement | null>;
  fallback: ReactNode;
}

function Editable({ frame, fallback, ...props }: EditableProps): ReactNode {
  const module = editing.use();
  return (
    <SteadyHeight frame={frame} showing={module}>
      {module ? <module.ProseEditor {...props} /> : fallback}
      {!module && <EarlyKeys occasion={props.focus} />}
    </SteadyHeight>
  );
}
