import type { ReactNode } from "react";
import { PipelineList } from "../files/index.ts";
import { PipelineRunList } from "../history/PipelineRunList.tsx";
import { Link } from "./Link.tsx";
import { pageAt, PAGES } from "./pages.ts";
import { usePathname } from "./router.ts";

export function Sidebar({ hidden }: { hidden: boolean }): ReactNode {
  const pages = PAGES.filter((page) => page.icon);
  const shown = pageAt(usePathname());
  return (
    <nav className="sidebar" aria-label="Project" hidden={hidden} data-own-keys>
      <PipelineList />
      <PipelineRunList />
      {pages.length > 0 && (
        <section>
          <h2 className="sidebar-heading">Project</h2>
          {pages.map((page) => (
            <Link
              key={page.path}
              className="sidebar-item"
              href={page.path}
              aria-current={page === shown ? "page" : undefined}
            >
              {page.icon && <page.icon size={14} aria-hidden />}
              {page.title}
            </Link>
          ))}
        </section>
      )}
    </nav>
  );
}
