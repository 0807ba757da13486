import { parsePipeline, type Pipeline } from "@lanebook/document";
import { useEffect, useState } from "react";
import { toast } from "sonner";
import { api, unwrap } from "../api/index.ts";

type Called = ReadonlyMap<string, Pipeline>;

/** Each call by its node's id, and the `src` that it names. */
const callsIn = ({ byId }: Pipeline, prefix: string): [string, string | undefined][] =>
  [...byId.values()].filter(({ kind }) => kind === "pipeline").map(({ id, options }) => [prefix + id, options.src]);

async function load(
  file: string,
  calls: [string, string | undefined][],
  open: string[],
): Promise<[string, Pipeline][]> {
  const loading = calls.map(async ([id, src]): Promise<[string, Pipeline][]> => {
    if (!open.includes(id)) return [];
    try {
      if (!src) throw new Error("its src is missing, or is known only when it runs");
      const found = await unwrap(api.graph.called.$get({ query: { file, src } }));
      const pipeline = parsePipeline(found.source);
      return [[id, pipeline], ...(await load(found.file, callsIn(pipeline, `${id}/`), open))];
    } catch (error) {
      toast.error(`${id} cannot be expanded: ${(error as Error).message}`, { id });
      return [];
    }
  });
  return (await Promise.all(loading)).flat();
}

/** The pipelines that the `open` nodes call. They are read anew whenever one is opened or its `src` changes. */
export function useCalled(file: string, pipeline: Pipeline, open: string[]): Called {
  const [called, setCalled] = useState<Called>(new Map());
  const wanted = JSON.stringify([callsIn(pipeline, "").filter(([id]) => open.includes(id)), open]);
  useEffect(() => {
    let isCurrent = true;
    const [calls, ids] = JSON.parse(wanted) as [[string, string][], string[]];
    void load(file, calls, ids).then((found) => {
      if (isCurrent) setCalled((old) => (old.size + found.length === 0 ? old : new Map(found)));
    });
    return () => void (isCurrent = false);
  }, [file, wanted]);
  return called;
}
