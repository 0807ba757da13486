import type { Attempt, InstanceState, Result } from "@lanebook/engine";
import { Braces } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { useHoldings } from "../runs/project.ts";
import { IconButton } from "../ui/Button.tsx";
import { loadableComponent } from "../ui/loadable.tsx";
import { JsonTree, treeIn } from "./JsonTree.tsx";
import { LogView } from "./log/LogView.tsx";

const Terminal = loadableComponent(async () => (await import("./log/Terminal.tsx")).Terminal);

/** JSON that fits on a line reads as well as it is. */
const TREE_FROM_LENGTH = 100;

interface CommandOutputProps {
  run: string;
  instance: InstanceState;
  attempt?: Attempt;
  result?: Result;
}

/** What one attempt of a shell or git cell printed: as a log, a tree or a terminal. */
export function CommandOutput({ run, instance: { key, id }, attempt, result }: CommandOutputProps): ReactNode {
  const stamp = result?.log ?? attempt?.stamp;
  const { text = "", file, json: isOwnJson } = result?.output ?? {};
  const json = useMemo(() => (file ? undefined : treeIn(text)), [file, text]);
  const [chosen, chooseTree] = useState<boolean>();
  const canType = useHoldings(({ terminals }) => terminals.some((open) => open.run === run && open.key === key));

  if (canType && stamp && attempt?.endedAt === undefined) {
    return (
      <div className="terminal-frame">
        <Terminal run={run} instance={key} stamp={stamp} />
      </div>
    );
  }
  const asTree = chosen ?? (result?.status === "succeeded" && (isOwnJson === true || text.length > TREE_FROM_LENGTH));
  const toggle = json && (
    <IconButton icon={Braces} label="Show as a tree" aria-pressed={asTree} onClick={() => chooseTree(!asTree)} />
  );
  if (json && asTree) {
    return (
      <div className="output-part">
        <div className="output-tools">{toggle}</div>
        <JsonTree value={json} reference={`${id}.output`} />
      </div>
    );
  }
  if (stamp) return <LogView key={stamp} stamp={stamp} name={id} preview={text} tools={toggle} />;
  return text && <div className="log-rows whole">{text}</div>;
}
