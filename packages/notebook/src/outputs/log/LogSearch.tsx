import type { Stamp } from "@lanebook/engine";
import type { LogMatches } from "@lanebook/kernel/server";
import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { toast } from "sonner";
import { api, unwrap } from "../../api/index.ts";
import { IconButton } from "../../ui/Button.tsx";
import { Input } from "../../ui/Field.tsx";

const TYPING_PAUSE_MS = 120;

export interface Found {
  text: string;
  row?: number;
}

interface LogSearchProps {
  stamp: Stamp;
  /** The log's size now. Stepping past the last match searches again if it has grown. */
  bytes: number;
  onFound: (found: Found) => void;
  onClose: () => void;
}

/** Searches the whole log in the kernel, not only the rows that the tab holds. */
export function LogSearch({ stamp, bytes, onFound, onClose }: LogSearchProps): ReactNode {
  const [asked, ask] = useState({ text: "", bytes, start: 0 });
  const [matches, setMatches] = useState<LogMatches & { at: number }>();
  const show = (found: LogMatches, index: number): void => {
    const at = (index + found.rows.length) % Math.max(1, found.rows.length);
    setMatches({ ...found, at });
    onFound({ text: asked.text, row: found.rows[at] });
  };
  const showAnswer = useEffectEvent(show);

  useEffect(() => {
    const request = new AbortController();
    const search = async (): Promise<LogMatches> => {
      if (!asked.text) return { rows: [], more: false };
      return unwrap(api.logs.search.$get({ query: { stamp, text: asked.text } }, { init: { signal: request.signal } }));
    };
    const timer = setTimeout(() => {
      search().then(
        (found) => showAnswer(found, asked.start),
        (error: Error) => request.signal.aborted || toast.error(error.message),
      );
    }, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      request.abort();
    };
  }, [stamp, asked]);

  const step = (by: number): void => {
    if (!matches) return;
    const next = matches.at + by;
    if (next >= matches.rows.length && bytes !== asked.bytes) ask({ ...asked, bytes, start: matches.rows.length });
    else show(matches, next);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
    else if (event.key === "Escape") onClose();
    else return;
    event.stopPropagation();
  };

  return (
    <div className="log-search" role="search" data-own-keys>
      <Input
        autoFocus
        aria-label="Search the log"
        placeholder="Search the log"
        value={asked.text}
        onChange={({ target }) => ask({ text: target.value, bytes, start: 0 })}
        onKeyDown={onKeyDown}
      />
      <span className="muted" role="status">
        {asked.text && matches && describe(matches)}
      </span>
      <IconButton icon={ChevronUp} label="Previous match" onClick={() => step(-1)} />
      <IconButton icon={ChevronDown} label="Next match" onClick={() => step(1)} />
      <IconButton icon={X} label="Close the search" onClick={onClose} />
    </div>
  );
}

function describe({ rows, more, at }: LogMatches & { at: number }): string {
  if (rows.length === 0) return "No match";
  return `${at + 1} of ${rows.length.toLocaleString("en")}${more ? "+" : ""}`;
}
