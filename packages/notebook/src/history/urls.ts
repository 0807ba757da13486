type Query = Record<string, string | undefined>;

function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export const historyUrl = (query: Query = {}): string => withQuery("/history", query);
export const runUrl = (run: string, query: Query = {}): string => withQuery(`/run/${run}`, query);
export const compareUrl = (before: string, after: string): string => `/compare/${before}/${after}`;

/** The page on screen, with these parts of its query changed. */
export function hereWith(change: Query): string {
  return withQuery(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...change });
}

export function runIdAt(pathname: string): string | undefined {
  return /^\/run\/([\w-]+)\/?$/.exec(pathname)?.[1];
}
