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
import type { ComponentType } from "react";
import { loadableComponent } from "../ui/loadable.tsx";
import { Spinner } from "../ui/Spinner.tsx";

export interface Page {
  /** It is shown for this path and all below it. */
  path: string;
  title: string;
  /** With an icon, it is listed in the sidebar and the palette. */
  icon?: LucideIcon;
  /** Made with `onDemand`, so that a page costs nothing until it is opened. */
  component: ComponentType;
}

function onDemand(importPage: () => Promise<{ default: ComponentType }>): ComponentType {
  return loadableComponent(async () => (await importPage()).default, Spinner);
}

/** The pages beside the home page and the documents. */
export const PAGES: Page[] = [
  {
    path: "/templates",
    title: "Templates",
    icon: LayoutTemplate,
    component: onDemand(() => import("../templates/TemplatesPage.tsx")),
  },
  { path: "/describe", title: "Describe it", component: onDemand(() => import("../templates/DescribePage.tsx")) },
  { path: "/agents", title: "Agents", icon: Bot, component: onDemand(() => import("../agents/AgentsPage.tsx")) },
  {
    path: "/history",
    title: "History",
    icon: History,
    component: onDemand(() => import("../history/HistoryPage.tsx")),
  },
  { path: "/run", title: "Run", component: onDemand(() => import("../history/run/RunPage.tsx")) },
  { path: "/compare", title: "Two runs", component: onDemand(() => import("../history/ComparePage.tsx")) },
  {
    path: "/costs",
    title: "Costs",
    icon: CircleDollarSign,
    component: onDemand(() => import("../costs/CostsPage.tsx")),
  },
  {
    path: "/triggers",
    title: "Triggers",
    icon: Zap,
    component: onDemand(() => import("../triggers/TriggersPage.tsx")),
  },
  {
    path: "/projects",
    title: "Projects",
    icon: FolderOpen,
    component: onDemand(() => import("../projects/ProjectsPage.tsx")),
  },
  {
    path: "/settings",
    title: "Settings",
    icon: Settings,
    component: onDemand(() => import("../settings/SettingsPage.tsx")),
  },
  { path: "/errors", title: "Errors", icon: Bug, component: onDemand(() => import("../faults/ErrorsPage.tsx")) },
  { path: "/trace", title: "Transcript", component: onDemand(() => import("../graph/TracePage.tsx")) },
];

export function pageAt(pathname: string): Page | undefined {
  return PAGES.find(({ path }) => pathname === path || pathname.startsWith(`${path}/`));
}
