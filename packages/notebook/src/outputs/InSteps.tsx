import { formatCount } from "@lanebook/engine";
import { type ReactNode, useState } from "react";
import { Button } from "../ui/Button.tsx";

interface InStepsProps<Item> {
  items: Item[];
  step: number;
  noun: string;
  children: (item: Item, index: number) => ReactNode;
}

/** Draws a long list a step at a time, and says how much is left. */
export function InSteps<Item>({ items, step, noun, children }: InStepsProps<Item>): ReactNode {
  const [shown, setShown] = useState(step);
  return (
    <>
      {items.slice(0, shown).map(children)}
      {items.length > shown && (
        <Button small className="show-more" onClick={() => setShown(shown + step)}>
          Show more ({formatCount(items.length - shown, noun)} left)
        </Button>
      )}
    </>
  );
}
