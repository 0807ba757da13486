import "./app.css";
import { FileQuestion } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect } from "react";
import { Toaster } from "sonner";
import { announceAgents } from "../agents/news.ts";
import { ConnectionBanner } from "../api/KernelStatus.tsx";
import { listenForKeys } from "../commands/keys.ts";
import { useCommands } from "../commands/registry.ts";
import { commitTypingOnLeave } from "../document/pacing.ts";
import { RunPrompts } from "../runs/index.ts";
import { EmptyState } from "../ui/EmptyState.tsx";
import { APP_COMMANDS } from "./commands.ts";
import { DocumentPage } from "./DocumentPage.tsx";
import { ErrorBoundary } from "./ErrorBoundary.tsx";
import { HomePage } from "./HomePage.tsx";
import { Link } from "./Link.tsx";
import { Overlays } from "./Overlays.tsx";
import { pageAt } from "./pages.ts";
import { usePreferences } from "./preferences.ts";
import { useDocumentPath, usePathname } from "./router.ts";
import { Sidebar } from "./Sidebar.tsx";
import { StatusBar } from "./StatusBar.tsx";
import { TopBar } from "./TopBar.tsx";

export function App(): ReactNode {
  const theme = usePreferences((state) => state.theme);
  const sidebar = usePreferences((state) => state.sidebar);
  const pathname = usePathname();
  useEffect(() => listenForKeys(), []);
  useEffect(() => commitTypingOnLeave(), []);
  useEffect(() => announceAgents(), []);
  useCommands(APP_COMMANDS);
  useLayoutEffect(() => document.documentElement.setAttribute("data-theme", theme), [theme]);
  return (
    <div className="app">
      <TopBar />
      <Sidebar hidden={!sidebar} />
      <main className="page">
        <ConnectionBanner />
        <ErrorBoundary key={pathname}>
          <CurrentPage />
        </ErrorBoundary>
      </main>
      <StatusBar />
      <ErrorBoundary>
        <Overlays />
        <RunPrompts />
      </ErrorBoundary>
      <Toaster theme={theme} position="bottom-right" offset={{ bottom: 40, right: 16 }} />
    </div>
  );
}

function CurrentPage(): ReactNode {
  const pathname = usePathname();
  const path = useDocumentPath();
  if (path) return <DocumentPage path={path} />;
  if (pathname === "/") return <HomePage />;
  const page = pageAt(pathname);
  if (page) return <page.component />;
  return (
    <EmptyState
      icon={FileQuestion}
      title="There is no such page"
      actions={
        <Link className="button" href="/">
          Show the pipelines
        </Link>
      }
    />
  );
}
