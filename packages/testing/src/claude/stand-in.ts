import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { installClaude } from "./install.ts";
import { placeRequest, replyTo, type ModelRequest, type Reply, type Script } from "./script.ts";

/** A scripted Messages API on loopback. It accepts requests that the real one would refuse. */
export interface StandIn extends AsyncDisposable {
  /** Add these to an otherwise empty environment, and Lanebook runs the real CLI against this stand-in. */
  env: Record<string, string>;
  requests: ModelRequest[];
  /** The first request, past or to come, with this key of the script at this step. */
  requested(key: string, step?: number): Promise<ModelRequest>;
  close(): Promise<void>;
}

export async function startStandIn(script: Script = {}): Promise<StandIn> {
  const executable = await installClaude();
  const requests: ModelRequest[] = [];
  const arrivals = new EventEmitter().setMaxListeners(0);

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    if (incoming.url?.split("?")[0] !== "/v1/messages") return sendError(response, { status: 404 });
    const request = placeRequest(script, await json(incoming), "x-claude-code-agent-id" in incoming.headers);
    const earlier = requests.filter(({ key, step }) => key === request.key && step === request.step).length;
    requests.push(request);
    arrivals.emit("request");
    const reply = await replyTo(script, request);
    if (reply.error && earlier < (reply.error.times ?? Infinity)) return sendError(response, reply.error);
    await streamReply(response, reply, request.body.model);
  }

  const server = createServer({ noDelay: true }, (incoming, response) => {
    answer(incoming, response).catch((error) => sendError(response, { status: 400, message: `script: ${error}` }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  async function close(): Promise<void> {
    server.closeAllConnections();
    await once(server.close(), "close");
  }

  return {
    env: {
      LANEBOOK_CLAUDE: executable,
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      ANTHROPIC_API_KEY: "test-key",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    },
    requests,
    async requested(key, step = 0) {
      for (;;) {
        const found = requests.find((request) => request.key === key && request.step === step);
        if (found) return found;
        await once(arrivals, "request");
      }
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

function sendError(response: ServerResponse, { status, type, message, headers }: NonNullable<Reply["error"]>): void {
  if (response.headersSent) return void response.destroy();
  type ??= ERROR_TYPES[status] ?? "api_error";
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ type: "error", error: { type, message: message ?? type } }));
}

async function streamReply(response: ServerResponse, reply: Reply, model: string): Promise<void> {
  const hungUp = once(response, "close");
  const send = (type: string, fields = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  const calls = [...(reply.tools ?? [])];
  if (reply.output !== undefined) calls.push({ name: "StructuredOutput", input: reply.output });
  const pieces = [reply.text ?? []].flat();

  response.writeHead(200, { "content-type": "text/event-stream" });
  const usage = { input_tokens: reply.tokens?.input ?? 1000, output_tokens: 1 };
  const id = `msg_${randomUUID()}`;
  send("message_start", { message: { id, type: "message", role: "assistant", model, content: [], usage } });

  let index = 0;
  if (pieces.length > 0) send("content_block_start", { index, content_block: { type: "text", text: "" } });
  for (const text of pieces) send("content_block_delta", { index, delta: { type: "text_delta", text } });
  if (reply.hold === "forever") return void (await hungUp);
  if (reply.hold) await (typeof reply.hold === "number" ? setTimeout(reply.hold) : reply.hold);
  if (reply.drop) return void response.socket?.end();
  if (pieces.length > 0) send("content_block_stop", { index: index++ });

  for (const { name, input } of calls) {
    const call = { type: "tool_use", id: `toolu_${randomUUID()}`, name, input: {} };
    send("content_block_start", { index, content_block: call });
    send("content_block_delta", { index, delta: { type: "input_json_delta", partial_json: JSON.stringify(input) } });
    send("content_block_stop", { index: index++ });
  }
  send("message_delta", {
    delta: { stop_reason: reply.stopReason ?? (calls.length > 0 ? "tool_use" : "end_turn"), stop_sequence: null },
    usage: { output_tokens: reply.tokens?.output ?? 200 },
  });
  send("message_stop");
  response.end();
}
