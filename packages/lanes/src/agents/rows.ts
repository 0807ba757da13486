type Json = Record<string, unknown>;

export interface Usage {
  model: string;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export type Block =
  | { type: "text"; text: string }
  | { type: "call"; id: string; tool: string; input: Json }
  | { type: "result"; id: string; text: string; isError: boolean };

/** A line of a transcript, with every field that we use in a known shape. */
export interface Row {
  type: string;
  at: number;
  uuid: string;
  parentUuid: string;
  sidechain: boolean;
  agent: string;
  message: string;
  blocks: Block[];
  usage?: Usage;
  raw: Json;
}

export function objectIn(value: unknown): Json {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Json) : {};
}

export function stringIn(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function numberIn(value: unknown): number {
  return typeof value === "number" && Number.isFinite(value) ? value : 0;
}

export function textIn(blocks: Block[]): string {
  return blocks.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
}

function blocksIn(content: unknown, nested = false): Block[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return (Array.isArray(content) ? content : []).map(objectIn).flatMap((block): Block[] => {
    if (block.type === "text") return [{ type: "text", text: stringIn(block.text) }];
    if (block.type === "tool_use")
      return [{ type: "call", id: stringIn(block.id), tool: stringIn(block.name), input: objectIn(block.input) }];
    if (block.type !== "tool_result" || nested) return [];
    return [
      {
        type: "result",
        id: stringIn(block.tool_use_id),
        text: textIn(blocksIn(block.content, true)),
        isError: block.is_error === true,
      },
    ];
  });
}

function usageIn({ usage, model }: Json): Usage | undefined {
  if (!usage) return undefined;
  const counts = objectIn(usage);
  return {
    model: stringIn(model),
    input: numberIn(counts.input_tokens),
    output: numberIn(counts.output_tokens),
    cacheRead: numberIn(counts.cache_read_input_tokens),
    cacheWrite: numberIn(counts.cache_creation_input_tokens),
  };
}

/** A cut or damaged line is named in `warnings` and passed over. A row without a time has that of the row before. */
export function readRows(text: string, name: string, warnings: string[]): Row[] {
  const rows: Row[] = [];
  const damaged: number[] = [];
  for (const [index, line] of text.split("\n").entries()) {
    if (line.trim() === "") continue;
    let raw: Json;
    try {
      raw = objectIn(JSON.parse(line.trim()));
    } catch {
      damaged.push(index + 1);
      continue;
    }
    const message = objectIn(raw.message);
    const attachment = objectIn(raw.attachment);
    rows.push({
      type: stringIn(raw.type),
      at: Date.parse(stringIn(raw.timestamp)) || (rows.at(-1)?.at ?? 0),
      uuid: stringIn(raw.uuid),
      parentUuid: stringIn(raw.parentUuid),
      sidechain: raw.isSidechain === true,
      agent: stringIn(raw.agentId),
      message: stringIn(message.id) || stringIn(raw.uuid) || `line-${index + 1}`,
      blocks: blocksIn(attachment.type === "queued_command" ? attachment.prompt : message.content),
      usage: usageIn(message),
      raw,
    });
  }
  if (damaged.length > 0) {
    const lines = `${damaged.slice(0, 5).join(", ")}${damaged.length > 5 ? ` and ${damaged.length - 5} more` : ""}`;
    warnings.push(
      `${name}: ${damaged.length === 1 ? `line ${lines} is` : `lines ${lines} are`} cut or damaged, and left out`,
    );
  }
  const start = rows.find(({ at }) => at !== 0)?.at ?? 0;
  for (const row of rows) row.at ||= start;
  return rows;
}
