import "@xterm/xterm/css/xterm.css";
import type { Key, Stamp } from "@lanebook/engine";
import type { TerminalInput } from "@lanebook/kernel/server";
import { FitAddon } from "@xterm/addon-fit";
import { Terminal as Xterm } from "@xterm/xterm";
import { type ReactNode, useEffect, useRef } from "react";
import { api, refresher, socketUrl, succeeded } from "../../api/index.ts";
import { onLogGrowth } from "./useLogWindow.ts";

interface TerminalProps {
  run: string;
  instance: Key;
  stamp: Stamp;
}

/** A running `interactive` cell. It draws the masked log, so a tab that opens later sees the same screen. */
export function Terminal({ run, instance, stamp }: TerminalProps): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!holder.current) return;
    const terminal = new Xterm({
      fontFamily: getComputedStyle(holder.current).getPropertyValue("--font-mono"),
      fontSize: 12,
      lineHeight: 1.2,
      cursorBlink: true,
      theme: { background: "#12141a", foreground: "#e7e9ee" },
    });
    const fit = new FitAddon();
    terminal.loadAddon(fit);
    terminal.open(holder.current);
    fit.fit();

    const keyboard = openKeyboard(run, instance);
    keyboard.send({ columns: terminal.cols, rows: terminal.rows });
    terminal.onData((keys) => keyboard.send({ keys }));
    terminal.onResize(({ cols, rows }) => keyboard.send({ columns: cols, rows }));
    const sizes = new ResizeObserver(() => fit.fit());
    sizes.observe(holder.current);
    // Taking the focus from a field would send what the person is typing there to the program.
    if (!document.activeElement?.closest("input, textarea, [contenteditable=true]")) terminal.focus();

    let from = 0;
    const draw = refresher(async () => {
      const response = await succeeded(api.logs.tail.$get({ query: { stamp, from: String(from) } }));
      const bytes = new Uint8Array(await response.arrayBuffer());
      from = Number(response.headers.get("x-log-end"));
      await new Promise<void>((drawn) => terminal.write(bytes, drawn));
    });
    const stopDrawing = onLogGrowth(stamp, draw);
    draw();

    return () => {
      stopDrawing();
      sizes.disconnect();
      keyboard.close();
      terminal.dispose();
    };
  }, [run, instance, stamp]);
  return <div ref={holder} />;
}

/** A socket keeps keys in order, which separate requests would not. It opens again if it was lost. */
function openKeyboard(run: string, key: Key): { send(input: TerminalInput): void; close(): void } {
  const url = api.runs[":run"].terminal.$url({ param: { run } });
  url.searchParams.set("key", key);
  let socket: WebSocket | undefined;
  return {
    send(input) {
      if (!socket || socket.readyState > WebSocket.OPEN) socket = new WebSocket(socketUrl(url));
      const open = socket;
      const send = (): void => open.send(JSON.stringify(input));
      if (open.readyState === WebSocket.OPEN) send();
      else open.addEventListener("open", send);
    },
    close: () => socket?.close(),
  };
}
