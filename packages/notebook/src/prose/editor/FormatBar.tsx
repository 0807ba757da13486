import { $getSelection, $setSelection, type BaseSelection, mergeRegister } from "lexical";
import { ExternalLink, Link, Pencil, Unlink } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { fenceToCell } from "../../cells/insertion.ts";
import { type Command, useCommands } from "../../commands/registry.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Input } from "../../ui/Field.tsx";
import { runnableFenceAt } from "../fences.ts";
import { followLink } from "../following.ts";
import { linkHref } from "../markdown/addresses.ts";
import { $applies, type Action, ACTIONS } from "./actions.ts";
import type { Binding } from "./binding.ts";
import { type Detail, $detailsAt } from "./details.ts";
import { $addressOf, $linkAround, $setLink } from "./links.ts";
import { $around, $caret, type Caret } from "./nodes.ts";

const MARGIN = 8;

/** What the bar offers for the present selection, and the box that it stands over. */
interface Offer {
  actions: Action[];
  active: Action[];
  linkable: boolean;
  address?: string;
  details: Detail[];
  box: DOMRect;
}

/** The bar as a field for one value. */
interface Asking extends Pick<Detail, "label" | "placeholder" | "value"> {
  offer: Offer;
  selection: BaseSelection;
  $set(value: string, caret: Caret): void;
}

const LINK_FIELD: Pick<Asking, "label" | "placeholder" | "$set"> = {
  label: "Link address",
  placeholder: "Paste or type an address, then Enter",
  $set: (address, { selection }) => $setLink(selection, address.replace(/^www\./, "https://www.")),
};

const DETAIL_COMMANDS = [
  { title: "Change the fence's language…", label: "Language", index: 0 },
  { title: "Change the image's address…", label: "Image address", index: 0 },
  { title: "Describe the image…", label: "Description", index: 1 },
];

function $offer({ editor, surroundings }: Binding, forLink = false): Offer | undefined {
  const caret = $caret();
  const details = caret && !forLink ? $detailsAt(caret, surroundings) : [];
  const [detail] = details;
  const frame = detail && editor.getElementByKey(detail.node.getKey())?.getBoundingClientRect();
  if (frame) {
    const box = detail?.node.isInline() ? frame : new DOMRect(frame.right, frame.y + MARGIN);
    return { actions: [], active: [], linkable: false, details, box };
  }
  if (!caret || !$applies({ on: "text" }, caret)) return undefined;
  const { selection, leaf } = caret;
  const link = $linkAround(selection.anchor.getNode());
  const table = $around(leaf, "table");
  const selected = !selection.isCollapsed();
  if (!selected && !link && !table && !forLink) return undefined;

  const around = selected ? undefined : editor.getElementByKey((link ?? table ?? leaf).getKey());
  const box = (around ?? getSelection()?.getRangeAt(0))?.getBoundingClientRect();
  const wanted = (action: Action) => (action.on === "table" ? !selected && !link : selected);
  const actions = ACTIONS.filter((action) => action.icon && wanted(action) && $applies(action, caret));
  return (
    box && {
      actions,
      active: actions.filter(({ format }) => format && selection.hasFormat(format)),
      linkable: selected,
      details,
      address: link && !selected ? $addressOf(link, surroundings.definitions) : undefined,
      box: link || selected || !table ? box : new DOMRect(box.right, box.y),
    }
  );
}

export function FormatBar({ binding }: { binding: Binding }): ReactNode {
  const { editor } = binding;
  const bar = useRef<HTMLDivElement>(null);
  const [offer, setOffer] = useState<Offer>();
  const [asking, setAsking] = useState<Asking>();
  const shown = asking?.offer ?? offer;

  useEffect(() => {
    const show = () => setOffer(editor.getEditorState().read(() => $offer(binding)));
    show();
    addEventListener("resize", show);
    return mergeRegister(editor.registerUpdateListener(show), () => removeEventListener("resize", show));
  }, [binding, editor]);

  useLayoutEffect(() => {
    const [element, frame] = [bar.current, bar.current?.parentElement?.getBoundingClientRect()];
    if (!element || !frame || !shown) return;
    const { box } = shown;
    const left = box.left + box.width / 2 - element.offsetWidth / 2 - frame.left;
    const above = box.top - element.offsetHeight - MARGIN;
    const viewTop = element.closest(".blocks-view")?.getBoundingClientRect().top ?? 0;
    element.style.left = `${Math.max(0, Math.min(left, frame.width - element.offsetWidth))}px`;
    element.style.top = `${(above < viewTop ? Math.min(box.bottom, innerHeight / 2) + MARGIN : above) - frame.top}px`;
  }, [shown, asking]);

  const { change, ask, startLinking, commands } = useMemo(() => {
    const change = ($run: (caret: Caret) => unknown) =>
      editor.update(() => {
        const caret = $caret();
        if (caret) $run(caret);
      });
    const ask = (index: number) =>
      editor.read(() => {
        const [offer, selection] = [$offer(binding), $getSelection()?.clone()];
        const detail = offer?.details[index];
        if (offer && selection && detail) setAsking({ ...detail, offer, selection });
      });
    const startLinking = () =>
      editor.read(() => {
        const [offer, selection] = [$offer(binding, true), $getSelection()?.clone()];
        if (offer && selection) setAsking({ ...LINK_FIELD, offer, selection, value: offer.address ?? "" });
      });
    return { change, ask, startLinking, commands: commandsFor(binding, change, startLinking, ask) };
  }, [binding, editor]);
  useCommands(commands);

  function answer(value?: string): void {
    if (!asking) return;
    setAsking(undefined);
    editor.getRootElement()?.focus({ preventScroll: true });
    editor.update(() => $setSelection(asking.selection.clone()));
    if (value !== undefined && value !== asking.value) change((caret) => asking.$set(value.trim(), caret));
  }

  if (!shown) return null;
  const { actions, active, linkable, address, details } = shown;
  const href = address === undefined ? undefined : linkHref(address, binding.surroundings.base);
  const buttons = (on: Action["on"]) =>
    actions.map(
      (action) =>
        action.on === on &&
        action.icon && (
          <IconButton
            key={action.title}
            icon={action.icon}
            label={action.title}
            className={action.title.startsWith("Delete") ? "removes" : undefined}
            aria-pressed={action.format && active.includes(action)}
            onClick={() => change(action.$run)}
          />
        ),
    );

  return (
    <div
      ref={bar}
      className="format-bar popup"
      role="toolbar"
      aria-label="Formatting"
      tabIndex={-1}
      onMouseDown={(event) => asking || event.preventDefault()}
    >
      {asking ? (
        <Input
          ref={takeFocus}
          aria-label={asking.label}
          placeholder={asking.placeholder}
          defaultValue={asking.value}
          onBlur={() => setAsking(undefined)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" && event.key !== "Escape") return;
            event.preventDefault();
            answer(event.key === "Enter" ? event.currentTarget.value : undefined);
          }}
        />
      ) : (
        <>
          {details.map(({ label, value }, index) => (
            <Button
              key={label}
              small
              variant="ghost"
              icon={Pencil}
              aria-label={label}
              title={label}
              onClick={() => ask(index)}
            >
              <span className="truncate">{value || label}</span>
            </Button>
          ))}
          {buttons("text")}
          {linkable && <IconButton icon={Link} label="Link" onClick={startLinking} />}
          {actions.some(({ on }) => on === "line") && <hr />}
          {buttons("line")}
          {buttons("table")}
          {address !== undefined && (
            <>
              <span className="truncate muted">{address}</span>
              <IconButton icon={ExternalLink} label="Open the link" disabled={!href} onClick={() => followLink(href)} />
              <IconButton icon={Pencil} label="Edit the link" onClick={startLinking} />
              <IconButton
                icon={Unlink}
                label="Remove the link"
                onClick={() => change(({ selection }) => $setLink(selection, ""))}
              />
            </>
          )}
        </>
      )}
    </div>
  );
}

function takeFocus(input: HTMLInputElement | null): void {
  input?.focus();
  input?.select();
}

function commandsFor(
  binding: Binding,
  change: ($run: Action["$run"]) => void,
  startLinking: () => void,
  ask: (detail: number) => void,
): Command[] {
  const { editor, doc, key } = binding;
  const reading = <Result,>($read: (caret: Caret) => Result) =>
    editor.getEditorState().read(() => {
      const caret = $caret();
      return caret && $read(caret);
    });
  // The keys must stay free for a form field that has the focus while this editor is still open.
  const enabled = (on: Action["on"]) => () =>
    !document.activeElement?.matches("main input, main textarea") &&
    reading((caret) => $applies({ on }, caret)) === true;
  const fence = () => {
    const element = reading(({ leaf }) => editor.getElementByKey(leaf.getKey()));
    return element ? runnableFenceAt(element, doc.place(key)?.node.text ?? "") : undefined;
  };
  const group = "Text";
  return [
    ...ACTIONS.map(({ title, keys, on, $run }) => ({
      id: `prose.${title}`,
      title,
      group,
      keys,
      enabled: enabled(on),
      run: () => change($run),
    })),
    { id: "prose.link", title: "Link…", group, keys: ["Mod+Shift+K"], enabled: enabled("text"), run: startLinking },
    ...DETAIL_COMMANDS.map(({ title, label, index }) => ({
      id: `prose.${label}`,
      title,
      group,
      enabled: () => reading((caret) => $detailsAt(caret, binding.surroundings)[index]?.label) === label,
      run: () => ask(index),
    })),
    {
      id: "prose.cell",
      title: "Make this fence a cell",
      group,
      enabled: () => fence() !== undefined,
      run: () => fenceToCell(doc, key, fence() ?? 0),
    },
  ];
}
