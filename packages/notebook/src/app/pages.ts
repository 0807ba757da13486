import {
  Bot,
  CircleDollarSign,
  History,
  LayoutTemplate,
  Bug,
  FolderOpen,
  type LucideIcon,
  Settings,
  Zap,
} from "lucide-react";
import { type ComponentType, lazy } from "react";

export interface Page {
  /** It is shown for this path and all below it. */
  path: string;
  title: string;
  /** With an icon, it is listed in the sidebar and the palette. */
  icon?: LucideIcon;
  /** Made with `lazy`, so that a page costs nothing until it is opened. */
  component: ComponentType;
}

/** The pages beside the home page and the documents. */
export const PAGES: Page[] = [
  {
    path: "/templates",
    title: "Templates",
    icon: LayoutTemplate,
    component: lazy(() => import("../templates/TemplatesPage.tsx")),
  },
  { path: "/describe", title: "Describe it", component: lazy(() => import("../templates/DescribePage.tsx")) },
  { path: "/agents", title: "Agents", icon: Bot, component: lazy(() => import("../agents/AgentsPage.tsx")) },
  { path: "/history", title: "History", icon: History, component: lazy(() => import("../history/HistoryPage.tsx")) },
  { path: "/run", title: "Run", component: lazy(() => import("../history/run/RunPage.tsx")) },
  { path: "/compare", title: "Two runs", component: lazy(() => import("../history/ComparePage.tsx")) },
  { path: "/costs", title: "Costs", icon: CircleDollarSign, component: lazy(() => import("../costs/CostsPage.tsx")) },
  { path: "/triggers", title: "Triggers", icon: Zap, component: lazy(() => import("../triggers/TriggersPage.tsx")) },
  {
    path: "/projects",
    title: "Projects",
    icon: FolderOpen,
    component: lazy(() => import("../projects/ProjectsPage.tsx")),
  },
  {
    path: "/settings",
    title: "Settings",
    icon: Settings,
    component: lazy(() => import("../settings/SettingsPage.tsx")),
  },
  { path: "/errors", title: "Errors", icon: Bug, component: lazy(() => import("../faults/ErrorsPage.tsx")) },
  { path: "/trace", title: "Transcript", component: lazy(() => import("../graph/TracePage.tsx")) },
];

export function pageAt(pathname: string): Page | undefined {
  return PAGES.find(({ path }) => pathname === path || pathname.startsWith(`${path}/`));
}
