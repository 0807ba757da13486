import "./picker.css";
import { Dialog } from "@base-ui/react/dialog";
import { Command } from "cmdk";
import type { LucideIcon } from "lucide-react";
import { type CSSProperties, type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { classes } from "./classes.ts";
import { Kbd } from "./Kbd.tsx";

export interface Choice {
  id: string;
  title: string;
  group: string;
  detail?: string;
  icon?: LucideIcon;
  color?: string;
  keys?: string;
  run: () => unknown;
}

interface PickerProps {
  label: string;
  placeholder: string;
  choices: Choice[];
  /** Where it was asked for. Without this it stands at the top of the window. */
  anchor?: DOMRect;
  /** Called before a choice runs. */
  onClose: () => void;
}

const SHOWN = 60;
const SIZE = { width: 400, height: 420 };

/** 0 is no match. A title that starts with the search comes first, then one with all its words, then the rest. */
function rank({ title, detail = "", group }: Choice, search: string): number {
  const name = title.toLowerCase();
  const words = search.split(/\s+/);
  if (name.startsWith(search)) return 3;
  if (words.every((word) => name.includes(word))) return 2;
  const all = `${name} ${detail} ${group}`.toLowerCase();
  return Number(words.every((word) => all.includes(word)));
}

function near(anchor: DOMRect): CSSProperties {
  const below = anchor.bottom + 4;
  return {
    left: Math.max(8, Math.min(anchor.left, innerWidth - SIZE.width - 8)),
    top: Math.max(8, Math.min(below, innerHeight - SIZE.height - 8)),
    width: SIZE.width,
  };
}

/** A list to search and pick from, by keyboard or mouse. */
export function Picker({ label, placeholder, choices, anchor, onClose }: PickerProps): ReactNode {
  const [typed, setTyped] = useState("");
  const search = typed.trim().toLowerCase();
  const ranked = choices.map((choice) => ({ choice, score: rank(choice, search) })).filter(({ score }) => score > 0);
  const shown = ranked
    .sort((a, b) => b.score - a.score)
    .slice(0, SHOWN)
    .map(({ choice }) => choice);
  const groups = Map.groupBy(shown, ({ group }) => (search ? "" : group));
  return (
    <Dialog.Root open onOpenChange={(open) => open || onClose()}>
      <Dialog.Portal>
        <Dialog.Backdrop className={classes("backdrop", anchor && "clear")} />
        <Dialog.Popup
          className={classes("dialog picker", anchor && "anchored")}
          style={anchor && near(anchor)}
          aria-label={label}
          finalFocus={false}
        >
          <Command label={label} shouldFilter={false} vimBindings={false} loop>
            <Command.Input autoFocus value={typed} onValueChange={setTyped} placeholder={placeholder} />
            <Command.List>
              {search && <Command.Empty>Nothing matches “{typed}”</Command.Empty>}
              {[...groups].map(([heading, members]) => (
                <Command.Group key={heading} heading={heading || undefined}>
                  {members.map(({ id, title, detail, icon: Icon, color, keys, run }) => (
                    <Command.Item
                      key={id}
                      value={id}
                      className="menu-item"
                      onSelect={() => {
                        flushSync(onClose);
                        run();
                      }}
                    >
                      {Icon && <Icon size={15} style={{ color }} aria-hidden />}
                      <span className="picker-title truncate">{title}</span>
                      <span className="muted truncate">{detail}</span>
                      {keys && <Kbd keys={keys} />}
                    </Command.Item>
                  ))}
                </Command.Group>
              ))}
            </Command.List>
          </Command>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
