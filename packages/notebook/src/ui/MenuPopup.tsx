import { Menu } from "@base-ui/react/menu";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { classes } from "./classes.ts";
import { Kbd } from "./Kbd.tsx";

export type MenuItem =
  | "separator"
  | { label: string; icon?: LucideIcon; keys?: string; danger?: boolean; disabled?: boolean; run: () => void };

interface MenuPopupProps {
  anchor: HTMLElement;
  label: string;
  items: MenuItem[];
  onClose: () => void;
}

export default function MenuPopup({ anchor, label, items, onClose }: MenuPopupProps): ReactNode {
  // Focus goes back before an item runs, so that the item is free to send it elsewhere.
  const close = (): void => {
    anchor.focus({ preventScroll: true });
    onClose();
  };
  return (
    <Menu.Root open onOpenChange={(open) => open || close()}>
      <Menu.Portal>
        <Menu.Positioner className="positioner" anchor={anchor} align="end" sideOffset={4}>
          <Menu.Popup className="popup menu" aria-label={label} finalFocus={false}>
            {items.map((item, index) =>
              item === "separator" ? (
                <Menu.Separator key={index} className="menu-separator" />
              ) : (
                <Menu.Item
                  key={index}
                  className={classes("menu-item", item.danger && "danger")}
                  disabled={item.disabled}
                  closeOnClick={false}
                  onClick={() => {
                    close();
                    item.run();
                  }}
                >
                  {item.icon && <item.icon size={14} aria-hidden />}
                  {item.label}
                  {item.keys && <Kbd keys={item.keys} />}
                </Menu.Item>
              ),
            )}
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}
