// Other tools to measure against. They are installed on first use, outside the project.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

const PEERS =
  process.env.LANEBOOK_BENCH_PEERS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "lanebook-bench");

function installed(path, [program, ...args]) {
  if (!existsSync(path)) {
    console.error(`Installing: ${program} ${args.join(" ")}`);
    mkdirSync(PEERS, { recursive: true });
    spawnSync(program, args, { stdio: ["ignore", "ignore", "inherit"] });
  }
  if (existsSync(path)) return path;
  console.error(`${path} could not be installed, so it is left out.`);
}

export function onPath(program) {
  return process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
}

/** The path of a file in an npm package, or nothing if that cannot be installed. */
export function npmPeer(name, version, file) {
  const command = ["npm", "install", "--prefix", PEERS, "--ignore-scripts", `${name}@${version}`];
  return installed(join(PEERS, "node_modules", name, file), command);
}

/** The path of a program from conda-forge, or nothing if that cannot be installed. It needs `micromamba`. */
export function condaPeer(program, ...packages) {
  const prefix = join(PEERS, "conda");
  const verb = existsSync(prefix) ? "install" : "create";
  return installed(join(prefix, "bin", program), [
    "micromamba",
    verb,
    "-y",
    "-p",
    prefix,
    "-c",
    "conda-forge",
    ...packages,
  ]);
}
