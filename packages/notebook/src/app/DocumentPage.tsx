import type { ReactNode } from "react";
import { Spinner } from "../ui/Spinner.tsx";

export function DocumentPage({ path }: { path: string }): ReactNode {
  return <Spinner label={`Opening ${path}…`} />;
}
