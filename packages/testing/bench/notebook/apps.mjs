// How to start each notebook, and where things are in its page.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BIN, cleanEnvironment } from "../measure.mjs";
import { condaPeer } from "../peers.mjs";

/** A paragraph stands before every fifth cell, in both notebooks. */
const proseBefore = (index) => (index % 5 === 0 ? [`Step ${index} prints **one** line, as \`echo\` does.`] : []);

/** Resolves once the server has printed its address. */
export function serve([program, ...args], cwd, env) {
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(child, "exit");
  const kill = () => child.kill();
  process.on("exit", kill);
  async function stop() {
    process.off("exit", kill);
    kill();
    await exited;
  }
  return new Promise((resolve, reject) => {
    let printed = "";
    const read = (chunk) => {
      printed = (printed + chunk).slice(-4000);
      const [url] = /http:\/\/127\.0\.0\.1:[1-9]\S*token=\S+(?=\s)/.exec(printed) ?? [];
      if (url) resolve({ url: new URL(url), pid: child.pid, stop });
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    exited.then(() => reject(new Error(`${program} ended:\n${printed}`)), reject);
  });
}

export function lanebook(folder) {
  return {
    write(name, scripts) {
      const cells = scripts.flatMap((code, n) => [
        ...proseBefore(n),
        `:::shell{#s${n}}\n\n\`\`\`bash\n${code}\n\`\`\`\n\n:::`,
      ]);
      writeFileSync(join(folder, `${name}.md`), `${cells.join("\n\n")}\n`);
    },
    start: () =>
      serve([process.execPath, BIN, "open", "--no-browser", "--port", "0"], folder, cleanEnvironment(dirname(folder))),
    address: ({ url }, name) => `${url.origin}/file/${name}.md${url.search}`,
    code: "[data-cell-id] .cell-body",
    output: "[data-cell-output]",
    run: (page) => page.locator("[data-cell-id=s0]").getByRole("button", { name: "Run cell" }),
    idle: "[data-cell-id=s0]:is([data-status=pending], [data-status=succeeded])",
  };
}

export function jupyterLab(folder) {
  const program = condaPeer("jupyter-lab", "jupyterlab", "bash_kernel");
  if (!program) return undefined;
  const env = cleanEnvironment(dirname(folder));
  const flags = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=18888",
    "--IdentityProvider.token=bench",
    // By default it asks the network for news, updates and extensions.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
  ];
  let workspaces = 0;
  return {
    write(name, scripts) {
      const cells = scripts.flatMap((source, n) => [
        ...proseBefore(n).map((text) => ({ id: `p${n}`, cell_type: "markdown", metadata: {}, source: text })),
        { id: `s${n}`, cell_type: "code", metadata: {}, source, outputs: [], execution_count: null },
      ]);
      const metadata = { kernelspec: { name: "bash", display_name: "Bash", language: "bash" } };
      writeFileSync(join(folder, `${name}.ipynb`), JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 5 }));
    },
    start: () => serve([program, ...flags], folder, { ...env, PATH: `${dirname(program)}:${env.PATH}` }),
    // A workspace of its own, or it would reopen the notebooks of the last page too.
    address: ({ url }, name) => `${url.origin}/lab/workspaces/w${++workspaces}/tree/${name}.ipynb?token=bench`,
    code: ".jp-CodeCell .cm-content",
    output: ".jp-CodeCell .jp-OutputArea",
    run: (page) => page.locator('.jp-Toolbar [data-command="notebook:run-cell-and-select-next"]'),
    idle: ".jp-Notebook-ExecutionIndicator[data-status=idle]",
  };
}
