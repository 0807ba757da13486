import { memo, type ReactNode, startTransition, useEffect, useMemo, useState } from "react";
import { useDocumentState } from "../document/context.ts";
import type { BlockKey, OutlineNode } from "../document/outline.ts";
import type { DocumentState } from "../document/store.ts";
import { whenIdle } from "../ui/loadable.tsx";
import { CellView } from "./CellView.tsx";
import { Gap } from "./Gap.tsx";
import { createGrouper } from "./groups.ts";

const GROUP_BLOCKS = 40;
/** Each frame costs something for every skipped group, so groups are skipped by the bundle too. */
const BUNDLE_GROUPS = 16;
/** A guess at a block's height, for groups that the browser has not laid out yet. */
const BLOCK_HEIGHT = 50;
/** Up to this many groups, skipping saves too little to be worth a scroll bar that jumps. */
const LAID_OUT_WHOLE = 3;

/**
 * Sibling blocks. A long list is drawn a group at a time, so that its top can be edited at once, and the browser
 * skips the layout of groups out of sight. In the end all of it is in the page, where the browser's find sees it.
 */
export function BlockList({ nodes }: { nodes: OutlineNode[] }): ReactNode {
  const [group] = useState(() => createGrouper<OutlineNode>(GROUP_BLOCKS, (node) => node?.key));
  const [bundle] = useState(() => createGrouper<OutlineNode[]>(BUNDLE_GROUPS, (members) => members?.[0]?.key));
  const groups = useMemo(() => group(nodes), [group, nodes]);
  const bundles = useMemo(() => bundle(groups), [bundle, groups]);
  const [drawn, setDrawn] = useState(1);
  const done = drawn >= groups.length;
  useEffect(() => {
    if (drawn !== Infinity) whenIdle(() => startTransition(() => setDrawn(done ? Infinity : drawn + 2)));
  }, [drawn, done]);
  const due = new Set(groups.slice(0, drawn));
  return bundles.map((bundled) => (
    <Skippable key={bundled[0]?.[0]?.key} blocks={bundled.length * GROUP_BLOCKS} enabled={bundles.length > 1}>
      {bundled.map((members) => (
        <BlockGroup
          key={members[0]?.key}
          nodes={members}
          due={due.has(members)}
          skippable={groups.length > LAID_OUT_WHOLE}
        />
      ))}
    </Skippable>
  ));
}

function Skippable({
  blocks,
  enabled,
  children,
}: {
  blocks: number;
  enabled: boolean;
  children: ReactNode;
}): ReactNode {
  const style = { containIntrinsicBlockSize: `auto ${blocks * BLOCK_HEIGHT}px` };
  return (
    <div className={enabled ? "block-group" : undefined} style={style}>
      {children}
    </div>
  );
}

const BlockGroup = memo(function BlockGroup({
  nodes,
  due,
  skippable,
}: {
  nodes: OutlineNode[];
  due: boolean;
  skippable: boolean;
}) {
  // Groups listen for the focus, and not each block, so that a key press costs little in a long document.
  const keys = useMemo(() => new Set(nodes.map(({ key }) => key)), [nodes]);
  const focus = useDocumentState((state) => (state.focus && keys.has(state.focus.key) ? state.focus : undefined));
  const selected = useDocumentState(({ selected: all }) =>
    all.length > 1 || keys.has(all[0] ?? "") ? all : undefined,
  );
  const needed = useDocumentState((state) => due || holdsFocus(state, keys));
  const [shown, setShown] = useState(needed);
  if (needed && !shown) setShown(true);
  if (!shown) return <div style={{ height: nodes.length * BLOCK_HEIGHT }} />;
  return (
    <Skippable blocks={nodes.length} enabled={skippable}>
      {nodes.map((node) => {
        const props = {
          focus: focus?.key === node.key ? focus : undefined,
          selected: selected?.includes(node.key) ?? false,
        };
        if (node.type === "prose") return <Gap key={node.key} node={node} {...props} />;
        return <CellView key={node.key} node={node} List={BlockList} {...props} />;
      })}
    </Skippable>
  );
});

/** Whether the focused block, or a container around it, is among `keys`. */
function holdsFocus({ focus, byKey }: DocumentState, keys: Set<BlockKey>): boolean {
  let key = focus?.key;
  while (key !== undefined && !keys.has(key)) key = byKey.get(key)?.parent;
  return key !== undefined;
}
