import "../ui/library.css";
import "./templates.css";
import { parsePipeline, type Pipeline } from "@lanebook/document";
import type { ListedTemplate } from "@lanebook/kernel/server";
import { FileUp, LayoutTemplate, Sparkles } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { api, unwrap } from "../api/index.ts";
import { useAnswer } from "../api/useAnswer.ts";
import { Link } from "../app/Link.tsx";
import { decodePath, navigate, usePathname } from "../app/router.ts";
import { showImport } from "../exchange/commands.ts";
import { Button } from "../ui/Button.tsx";
import { EmptyState } from "../ui/EmptyState.tsx";
import { Input } from "../ui/Field.tsx";
import { matches } from "../ui/search.ts";
import { Spinner } from "../ui/Spinner.tsx";
import { TemplateView } from "./TemplateView.tsx";
import { Thumbnail } from "./Thumbnail.tsx";
import { estimateLine, titleOf } from "./wording.ts";

type Template = ListedTemplate & { pipeline: Pipeline };

const readTemplates = async (): Promise<Template[]> =>
  (await unwrap(api.templates.$get())).map((listed) => ({ ...listed, pipeline: parsePipeline(listed.source) }));

const urlOf = ({ name }: Template): string => `/templates/${encodeURIComponent(name)}`;

export default function TemplatesPage(): ReactNode {
  const [templates] = useAnswer(readTemplates, "pipelines-changed");
  const name = decodePath(usePathname().slice("/templates/".length));
  if (!templates) return <Spinner />;
  if (templates instanceof Error) return <EmptyState title="Cannot list the templates">{templates.message}</EmptyState>;
  if (!name) return <Gallery templates={templates} />;
  const chosen = templates.find((template) => template.name === name);
  if (chosen) return <TemplateView template={chosen} pipeline={chosen.pipeline} />;
  const back = (
    <Link className="button" href="/templates">
      Show the templates
    </Link>
  );
  return <EmptyState icon={LayoutTemplate} title={`There is no template named ${name}`} actions={back} />;
}

function Gallery({ templates }: { templates: Template[] }): ReactNode {
  const [search, setSearch] = useState("");
  const shown = useMemo(
    () =>
      templates.filter(({ name, pipeline }) => {
        const steps = [...pipeline.byId.values()].flatMap(({ title, kind }) => [title, kind]);
        return matches(search, name, titleOf(pipeline, name), pipeline.frontmatter.description, ...steps);
      }),
    [templates, search],
  );
  return (
    <div className="library">
      <header className="page-header">
        <h1>Templates</h1>
        <Button icon={FileUp} onClick={() => showImport(true)}>
          Import…
        </Button>
        <Button variant="primary" icon={Sparkles} onClick={() => navigate("/describe")}>
          Describe it
        </Button>
      </header>
      <Input
        type="search"
        aria-label="Search templates"
        placeholder="Search templates"
        autoFocus
        value={search}
        onChange={({ target }) => setSearch(target.value)}
        onKeyDown={({ key }) => key === "Enter" && shown[0] && navigate(urlOf(shown[0]))}
      />
      <ul className="gallery">
        {shown.map((template) => (
          <li key={template.name} data-template={template.name}>
            <Link href={urlOf(template)}>
              <Thumbnail pipeline={template.pipeline} />
              <span className="library-actions">
                <strong>{titleOf(template.pipeline, template.name)}</strong>
                {template.path && <span className="library-tag">This project's</span>}
              </span>
              <span className="spacer">{template.pipeline.frontmatter.description}</span>
              <small className="muted">{estimateLine(template.estimate, template.pipeline)}</small>
            </Link>
          </li>
        ))}
      </ul>
      {shown.length === 0 && <EmptyState title="No template matches">Describe it, and Claude drafts one.</EmptyState>}
      <p className="muted">
        To add your team's own, put a pipeline in <code>.claude/pipelines/templates</code>.
      </p>
    </div>
  );
}
