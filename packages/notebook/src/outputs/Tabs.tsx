import type { CellStatus } from "@lanebook/engine";
import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { StatusIcon } from "../ui/StatusIcon.tsx";

interface TabsProps {
  /** What one of them is: "Attempt", "Round". */
  noun: string;
  statuses: (CellStatus | "sent back")[];
  chosen: number;
  onChoose: (index: number) => void;
}

/** Chooses among numbered attempts, rounds or versions. */
export function Tabs({ noun, statuses, chosen, onChoose }: TabsProps): ReactNode {
  return (
    <div className="output-tabs" role="group" aria-label={`${noun}s`}>
      <span className="muted">{noun}</span>
      {statuses.map((status, index) => (
        <button
          key={index}
          type="button"
          aria-label={`${noun} ${index + 1}`}
          title={status}
          aria-pressed={index === chosen}
          onClick={() => onChoose(index)}
        >
          {status === "sent back" ? (
            <Undo2 size={12} className="sent-back" />
          ) : (
            <StatusIcon status={status} size={12} />
          )}
          {index + 1}
        </button>
      ))}
    </div>
  );
}
