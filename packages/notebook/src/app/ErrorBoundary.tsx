import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { logFault } from "../faults/reporting.ts";
import { Button } from "../ui/Button.tsx";
import { EmptyState } from "../ui/EmptyState.tsx";
import { Link } from "./Link.tsx";

/** Keeps a fault in one part of the page from taking the rest, and unsaved edits, with it. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidCatch(error: Error): void {
    logFault(error);
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <EmptyState
        icon={TriangleAlert}
        title="Lanebook could not show this"
        actions={
          <>
            <Button onClick={() => this.setState({ error: undefined })}>Try again</Button>
            <Button onClick={() => location.reload()}>Reload</Button>
            <Link className="button" href="/errors">
              Show the error log
            </Link>
          </>
        }
      >
        {error.message}
      </EmptyState>
    );
  }
}
