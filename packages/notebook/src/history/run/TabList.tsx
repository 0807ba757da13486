import { Tabs } from "@base-ui/react/tabs";
import type { ReactNode } from "react";

interface TabListProps {
  label: string;
  items: { id: string; content: ReactNode }[];
  chosen?: string;
  onChoose: (id: string) => void;
  vertical?: boolean;
  /** Follows the tabs. */
  children?: ReactNode;
}

/** Tabs that the arrow keys move through. The caller draws the panel. */
export function TabList({ label, items, chosen, onChoose, vertical, children }: TabListProps): ReactNode {
  return (
    <Tabs.Root
      className="tab-list"
      value={chosen ?? null}
      onValueChange={(id: string | null) => id !== null && onChoose(id)}
      orientation={vertical ? "vertical" : "horizontal"}
      data-own-keys
    >
      <Tabs.List aria-label={label} activateOnFocus>
        {items.map(({ id, content }) => (
          <Tabs.Tab key={id} value={id}>
            {content}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {children}
    </Tabs.Root>
  );
}
