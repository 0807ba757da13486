import { type RefObject, useEffect, useState } from "react";

/** This many load wherever they are, so that in most documents the browser's find and print see every output. */
const LOADED_ANYWHERE = 60;
let loadedAnywhere = 0;

/** Whether to load what goes in the element. Past the first few, only if it is on screen or about to be. */
export function useWorthLoading(element: RefObject<HTMLElement | null>): boolean {
  const [wanted, setWanted] = useState(false);
  useEffect(() => {
    const anywhere = loadedAnywhere < LOADED_ANYWHERE;
    if (anywhere) loadedAnywhere++;
    const observer = new IntersectionObserver(
      (entries) => setWanted(anywhere || entries.at(-1)?.isIntersecting === true),
      { rootMargin: "600px", scrollMargin: "600px" },
    );
    if (element.current) observer.observe(element.current);
    return () => {
      if (anywhere) loadedAnywhere--;
      observer.disconnect();
    };
  }, [element]);
  return wanted;
}
