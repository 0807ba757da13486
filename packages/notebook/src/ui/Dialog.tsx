import { Dialog as Base } from "@base-ui/react/dialog";
import { X } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { IconButton } from "./Button.tsx";
import { classes } from "./classes.ts";

interface DialogProps {
  title: string;
  description?: ReactNode;
  onClose: () => void;
  /** Makes the dialog a form: Enter in a field, or a `type="submit"` button, calls this. */
  onSubmit?: () => void;
  /** The buttons at the foot. */
  actions?: ReactNode;
  wide?: boolean;
  children?: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, description, onClose, onSubmit, actions, wide, children }: DialogProps): ReactNode {
  const popup = useRef<HTMLDivElement>(null);
  const form = onSubmit && (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    />
  );
  return (
    <Base.Root open onOpenChange={(open) => open || onClose()}>
      <Base.Portal>
        <Base.Backdrop className="backdrop" />
        <Base.Popup
          ref={popup}
          className={classes("dialog", wide && "wide")}
          render={form}
          initialFocus={() => firstField(popup.current)}
        >
          <header>
            <Base.Title>{title}</Base.Title>
            <IconButton icon={X} label="Close" onClick={onClose} />
            {description && <Base.Description>{description}</Base.Description>}
          </header>
          <div className="dialog-body">{children}</div>
          {actions && <footer>{actions}</footer>}
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}

/** A field with `autoFocus` has the focus already, and keeps it. */
function firstField(popup: HTMLElement | null): HTMLElement | null {
  return popup?.querySelector<HTMLElement>(":focus") ?? popup?.querySelector(".input, [type=submit]") ?? popup;
}
