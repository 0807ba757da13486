import { formatBytes, formatCount, type Stamp } from "@lanebook/engine";
import type { LogWindow } from "@lanebook/kernel/server";
import { ArrowDown, ChevronsDownUp, ChevronsUpDown, Copy, Download, Search } from "lucide-react";
import { type ReactNode, type UIEvent, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { api, succeeded } from "../../api/index.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { classes } from "../../ui/classes.ts";
import { copyText } from "../clipboard.ts";
import { useWorthLoading } from "../useWorthLoading.ts";
import { useRowWindow } from "../useRowWindow.ts";
import { styleRows } from "./ansi.ts";
import { LogRow } from "./LogRow.tsx";
import { type Found, LogSearch } from "./LogSearch.tsx";
import { useLogWindow, WINDOW_ROWS } from "./useLogWindow.ts";
import "./log.css";

/** As in log.css. */
const ROW_HEIGHT = 19;
const ROWS_IN_VIEW = 14;
/** Up to this size a log is drawn whole, with its lines wrapped and the browser's own find working. */
const WHOLE_BYTES = 32 * 1024;

interface LogViewProps {
  stamp: Stamp;
  /** Names the downloaded file. */
  name: string;
  /** Standard output, which is shown until the log has been read. */
  preview?: string;
  /** More buttons for its corner. */
  tools?: ReactNode;
}

/** An attempt's log, of any size, live or finished. Give it a `key` of its stamp. */
export function LogView({ stamp, name, preview = "", tools }: LogViewProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const scroller = useRef<HTMLDivElement>(null);
  const lastScrollTop = useRef(0);
  const [following, setFollowing] = useState(true);
  const [tall, setTall] = useState(false);
  const [found, setFound] = useState<Found>();

  const { window: read, error, centreOn } = useLogWindow(stamp, useWorthLoading(frame));
  // A preview that is ahead of the log means that the log's last rows are still on their way.
  const log = useMemo(() => (read?.total ? read : previewWindow(preview)), [read, preview]);
  const rows = useMemo(() => styleRows(log.rows, log.colour), [log]);
  const whole = log.rows.length === log.total && log.bytes <= WHOLE_BYTES;
  const view = useRowWindow(scroller, log.total, ROW_HEIGHT, following);
  const [first, end] = whole ? [0, log.total] : [view.first, view.end];

  const middle = Math.round((first + end) / 2 / (WINDOW_ROWS / 4)) * (WINDOW_ROWS / 4);
  useEffect(() => centreOn(following || whole ? undefined : middle), [centreOn, following, whole, middle]);
  useLayoutEffect(() => {
    if (following && read) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [following, read, tall]);
  // Left for later, this could run after a step to the next match, and scroll back from it.
  useLayoutEffect(() => {
    if (found?.row === undefined) return;
    scroller.current?.querySelector("[aria-current] mark")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [found, log.from]);

  // Only a move upwards stops the following: the log may have grown again between our own scroll and its event.
  const onScroll = ({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: UIEvent): void => {
    if (scrollHeight - scrollTop - clientHeight < ROW_HEIGHT / 2) setFollowing(true);
    else if (scrollTop < lastScrollTop.current) setFollowing(false);
    lastScrollTop.current = scrollTop;
  };
  const onFound = (next: Found): void => {
    setFound(next);
    if (next.row === undefined) return;
    const element = scroller.current;
    if (element && element.scrollHeight > element.clientHeight) setFollowing(false);
    if (!whole) view.scrollToRow(next.row);
  };

  const drawn = Array.from({ length: end - first }, (_, index) => first + index).map((row) => (
    <LogRow key={row} pieces={rows[row - log.from]} find={found?.text} current={row === found?.row} block={!whole} />
  ));
  const isLong = log.total > ROWS_IN_VIEW || log.bytes > 1500;
  return (
    <div ref={frame} className={classes("log", tall && "tall", log.total === 0 && !error && "empty")}>
      <div className="output-tools">
        {isLong && read && (
          <span className="muted">
            {formatCount(log.total, "line")} · {formatBytes(log.bytes)}
          </span>
        )}
        {tools}
        <IconButton
          icon={Search}
          label="Search the output"
          onClick={() => setFound(found ? undefined : { text: "" })}
        />
        <IconButton icon={Copy} label="Copy the output" onClick={() => void copyText(readText(stamp))} />
        <a
          className="button ghost small icon"
          aria-label="Download the log"
          title="Download the log"
          href={api.logs.file.$url({ query: { stamp } }).href}
          download={`${name}.log`}
        >
          <Download size={14} aria-hidden />
        </a>
        {isLong && (
          <IconButton
            icon={tall ? ChevronsDownUp : ChevronsUpDown}
            label={tall ? "Show fewer lines" : "Show more lines"}
            onClick={() => setTall(!tall)}
          />
        )}
      </div>
      {found && <LogSearch stamp={stamp} bytes={log.bytes} onFound={onFound} onClose={() => setFound(undefined)} />}
      {error && <div className="muted">The log cannot be read. {error}</div>}
      <div
        ref={scroller}
        className={classes("log-rows", whole ? "whole" : "windowed")}
        role="log"
        aria-live="off"
        aria-label={`Output of ${name}`}
        data-own-keys={isLong || undefined}
        tabIndex={isLong ? 0 : undefined}
        onScroll={onScroll}
      >
        <div style={whole ? undefined : view.trackStyle}>
          <div style={whole ? undefined : view.rowsStyle}>{drawn}</div>
        </div>
      </div>
      {!following && (
        <Button small icon={ArrowDown} className="log-latest" onClick={() => setFollowing(true)}>
          Latest
        </Button>
      )}
    </div>
  );
}

function previewWindow(text: string): LogWindow {
  const lines = text.slice(0, 1500).split("\n", ROWS_IN_VIEW);
  const rows = text ? lines.map((line) => `${line.split("\r").findLast(Boolean) ?? ""}\n`) : [];
  return { total: rows.length, bytes: 0, from: 0, colour: "", rows };
}

async function readText(stamp: Stamp): Promise<string> {
  return (await succeeded(api.logs.text.$get({ query: { stamp } }))).text();
}
