import { type InstanceState, oneLine } from "@lanebook/engine";

/** The folders that every item starts with, if all are paths. */
function sharedFolders(items: InstanceState[]): string {
  const paths = items.map(({ item }) => (typeof item === "string" && !/\s/.test(item) ? item : ""));
  let shared = paths.length > 1 ? (paths[0] ?? "").slice(0, 1000) : "";
  for (const path of paths) while (!path.slice(0, -1).startsWith(shared)) shared = shared.slice(0, -1);
  return shared.slice(0, shared.lastIndexOf("/") + 1);
}

/**
 * Gives a function that names an item by what sets it apart from the others, since a node has room for a few words:
 * an object by its values, and a path without the folders that all share. Other items keep their titles.
 */
export function itemNamer(items: InstanceState[]): (instance: InstanceState) => string | undefined {
  const folders = sharedFolders(items);
  return ({ item }) => {
    if (typeof item === "string") return folders.length > 2 ? oneLine(`…/${item.slice(folders.length)}`) : undefined;
    if (typeof item !== "object" || item === null) return undefined;
    const values = Object.values(item).filter(
      (value) => typeof value === "number" || (typeof value === "string" && value),
    );
    return oneLine(values.join(" · ")) || undefined;
  };
}
