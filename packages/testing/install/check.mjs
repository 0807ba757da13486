// Installs Lanebook in each supported way, outside the checkout, and uses the installed command.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const root = join(import.meta.dirname, "../../..");
const scratch = mkdtempSync(join(tmpdir(), "lanebook-install-"));
const npmEnv = { ...process.env, npm_config_loglevel: "error" };
const exec = (command, args, options) => promisify(execFile)(command, args, { maxBuffer: 1 << 26, ...options });

function folder(name) {
  mkdirSync(join(scratch, name), { recursive: true });
  return join(scratch, name);
}

async function packTarball() {
  const { stdout } = await exec("npm", ["pack", "--pack-destination", scratch], { cwd: root });
  return join(scratch, stdout.trim().split("\n").at(-1));
}

/** A repository of the files as they are now, committed or not. */
async function makeRepository() {
  const cwd = folder("repository");
  cpSync(root, cwd, { recursive: true, filter: (path) => ![".git", "node_modules", "dist"].includes(basename(path)) });
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "--all"], [...identity, "commit", "--message", "Lanebook"]])
    await exec("git", args, { cwd });
  return `git+file://${cwd}`;
}

async function useCommand(lanebook, name) {
  const cwd = folder(`${name}-project`);
  const env = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: folder(`${name}-home`),
    LANEBOOK_CLAUDE: join(scratch, "no-claude"),
  };
  writeFileSync(join(cwd, "hello.md"), ":::shell{#hello}\n\n```bash\necho hello\n```\n\n:::\n");
  const { cells } = JSON.parse((await exec(lanebook, ["run", "hello.md", "--json"], { cwd, env })).stdout);
  assert.equal(cells[0].output, "hello");
  assert.notEqual(JSON.parse((await exec(lanebook, ["templates", "--json"], { cwd, env })).stdout).length, 0);

  const kernel = spawn(lanebook, ["open", "--no-browser", "--port", "0"], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(kernel, "exit");
  try {
    const { value: address } = await createInterface(kernel.stdout)[Symbol.asyncIterator]().next();
    const { origin, searchParams } = new URL(address);
    const script = /src="(\/assets\/[^"]+)"/.exec(await (await fetch(origin)).text())[1];
    assert.match((await fetch(origin + script)).headers.get("content-type"), /javascript/);
    const project = await fetch(`${origin}/api/project`, {
      headers: { authorization: `Bearer ${searchParams.get("token")}` },
    });
    assert.equal((await project.json()).name, basename(cwd));
  } finally {
    kernel.kill();
    await exited;
  }
}

async function check(name, source, flags) {
  const started = Date.now();
  const prefix = folder(name);
  const isGlobal = flags.includes("--global");
  if (!isGlobal) writeFileSync(join(prefix, "package.json"), "{}");
  const args = ["install", "--prefer-offline", "--no-audit", "--no-fund", ...flags, source];
  await exec("npm", args, { cwd: prefix, env: isGlobal ? { ...npmEnv, npm_config_prefix: prefix } : npmEnv });
  await useCommand(join(prefix, isGlobal ? "bin/lanebook" : "node_modules/.bin/lanebook"), name);
  console.log(`${name}: works (${Math.round((Date.now() - started) / 1000)} s)`);
}

/** Without --install-links, npm links a global git install to a folder that it then deletes. */
async function checkRefusal(repository) {
  const prefix = folder("git-global-linked");
  const install = exec("npm", ["install", "--global", repository], {
    cwd: prefix,
    env: { ...npmEnv, npm_config_prefix: prefix },
  });
  await assert.rejects(install, /--install-links/);
  assert.equal(existsSync(join(prefix, "bin/lanebook")), false);
  console.log("git-global without --install-links: refused");
}

try {
  const [tarball, repository] = await Promise.all([packTarball(), makeRepository()]);
  const inTurn = async (...checks) => {
    for (const next of checks) await next();
  };
  await Promise.all([
    inTurn(
      () => check("tarball-local", tarball, []),
      () => check("git-local", repository, []),
    ),
    inTurn(
      () => checkRefusal(repository),
      () => check("tarball-global", tarball, ["--global"]),
      () => check("git-global", repository, ["--global", "--install-links"]),
    ),
  ]);
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
