import { Component, type ReactNode, type RefObject } from "react";

interface SteadyHeightProps {
  frame: RefObject<HTMLElement | null>;
  /** Changes when the children are swapped for others. */
  showing: unknown;
  children: ReactNode;
}

/**
 * Holds `frame` at its height during a swap. An editor is empty for a moment, and a layout just then would shorten
 * the page and lose its scroll position. Only a class can act before React changes the page.
 */
export class SteadyHeight extends Component<SteadyHeightProps> {
  override getSnapshotBeforeUpdate({ showing }: SteadyHeightProps): null {
    const frame = this.props.frame.current;
    if (frame && showing !== this.props.showing) frame.style.minHeight = `${frame.offsetHeight}px`;
    return null;
  }

  override componentDidUpdate({ showing }: SteadyHeightProps): void {
    if (showing !== this.props.showing) this.props.frame.current?.style.removeProperty("min-height");
  }

  override render(): ReactNode {
    return this.props.children;
  }
}
