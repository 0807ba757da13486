import { create } from "zustand";

const DOCUMENT_PREFIX = "/file/";

const here = (): string => location.pathname + location.search;
const useLocation = create(() => ({ url: here() }));
addEventListener("popstate", () => useLocation.setState({ url: here() }));

export function navigate(url: string, { replace = false }: { replace?: boolean } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", url);
  useLocation.setState({ url: here() });
}

/** The path and the query. */
export function useUrl(): string {
  return useLocation((state) => state.url);
}

export function usePathname(): string {
  return new URL(useUrl(), location.origin).pathname;
}

export function useQuery(name: string): string | undefined {
  return new URL(useUrl(), location.origin).searchParams.get(name) ?? undefined;
}

/** `path` is relative to the project. */
export function documentUrl(path: string): string {
  return DOCUMENT_PREFIX + path.split("/").map(encodeURIComponent).join("/");
}

export function useDocumentPath(): string | undefined {
  return documentPathAt(usePathname());
}

/** The path of the document that a URL's path names, if it names one. */
export function documentPathAt(pathname: string): string | undefined {
  return pathname.startsWith(DOCUMENT_PREFIX) ? decodePath(pathname.slice(DOCUMENT_PREFIX.length)) : undefined;
}

/** A stray "%" stays as it was typed. */
export function decodePath(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
