import fs from "node:fs";
import { join, parse } from "node:path";
import { HTTPException } from "hono/http-exception";

const EXTENSIONS = [".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg"];
const LONGEST_STEM = 60;

/**
 * Stores an image in `folder`, under a name like `wanted` that needs no escaping in a link, and gives that name. It
 * never replaces a file: a name that is taken gets a number, unless it holds these very bytes.
 */
export function storeImage(folder: string, wanted: string, bytes: Buffer): string {
  const { name, ext } = parse(wanted);
  const extension = ext.toLowerCase();
  if (!EXTENSIONS.includes(extension)) {
    throw new HTTPException(415, { message: `${wanted} is not a PNG, JPEG, GIF, WebP, AVIF or SVG image` });
  }
  if (bytes.length === 0) throw new HTTPException(400, { message: `${wanted} is empty` });
  const words = name.normalize().match(/[\p{L}\p{M}\p{N}_]+/gu) ?? ["image"];
  const stem = Array.from(words.join("-")).slice(0, LONGEST_STEM).join("");

  for (let number = 1; ; number++) {
    const chosen = `${stem}${number > 1 ? `-${number}` : ""}${extension}`;
    const file = join(folder, chosen);
    const taken = fs.lstatSync(file, { throwIfNoEntry: false });
    if (!taken) fs.writeFileSync(file, bytes, { flag: "wx", flush: true });
    if (!taken || (taken.isFile() && taken.size === bytes.length && fs.readFileSync(file).equals(bytes))) return chosen;
  }
}
