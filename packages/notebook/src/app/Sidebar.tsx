import type { ReactNode } from "react";
import { PipelineList } from "../files/index.ts";
import { Link } from "./Link.tsx";
import { PAGES } from "./pages.ts";

export function Sidebar({ hidden }: { hidden: boolean }): ReactNode {
  const pages = PAGES.filter((page) => page.icon);
  return (
    <nav className="sidebar" aria-label="Project" hidden={hidden} data-own-keys>
      <PipelineList />
      {pages.length > 0 && (
        <section>
          <h2 className="sidebar-heading">Project</h2>
          {pages.map((page) => (
            <Link key={page.path} className="sidebar-item" href={page.path}>
              {page.icon && <page.icon size={14} aria-hidden />}
              {page.title}
            </Link>
          ))}
        </section>
      )}
    </nav>
  );
}
