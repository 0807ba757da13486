import "./key-list.css";
import type { ReactNode } from "react";
import { closeOverlay } from "../app/overlay.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { Kbd } from "../ui/Kbd.tsx";
import { byGroup, useRegistry } from "./registry.ts";

export function KeyList(): ReactNode {
  const commands = useRegistry((state) => state.commands).filter(({ keys }) => keys);
  return (
    <Dialog
      title="Keyboard shortcuts"
      description="Single keys work on a selected cell. Esc leaves an editor, and Enter goes back in."
      onClose={closeOverlay}
      wide
    >
      <div className="key-list">
        {[...byGroup(commands)].map(([group, members]) => (
          <section key={group}>
            <h3>{group}</h3>
            {members.map(({ id, title, keys = [] }) => (
              <p key={id}>
                <span className="spacer">{title}</span>
                {keys.slice(0, 2).map((each) => (
                  <Kbd key={each} keys={each} spoken />
                ))}
              </p>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
