import { basename, join } from "node:path";
import { defineConfig, type ViteUserConfig } from "vitest/config";
import manifest from "./package.json" with { type: "json" };

const root = import.meta.dirname;

/** Each takes all that it imports and no earlier one has, so `run` loads a few chunks instead of thirty. */
const RUN_CHUNKS = ["cli/src/table.ts", "cli/src/commands/runs.ts", "document/src/parse.ts", "cli/src/commands/run.ts"];

/** CommonJS, because that is what `bin/code-cache.cjs` can load with compiled code. */
const cli: ViteUserConfig = {
  root,
  publicDir: false,
  // SQLite's JavaScript is bundled, since every run loads it. Its version is pinned so that the native half matches.
  ssr: { noExternal: true, external: Object.keys(manifest.dependencies).filter((name) => name !== "better-sqlite3") },
  build: {
    ssr: true,
    target: "node26",
    outDir: join(root, "dist/cli"),
    rolldownOptions: {
      input: { main: join(root, "packages/cli/src/main.ts") },
      output: {
        format: "cjs",
        entryFileNames: "[name].cjs",
        chunkFileNames: "[name]-[hash].cjs",
        dynamicImportInCjs: false,
        comments: false,
        codeSplitting: {
          groups: RUN_CHUNKS.map((name, index) => ({ name: basename(name, ".ts"), test: name, priority: -index })),
        },
        // One character beyond ASCII makes Node decode a whole chunk slowly, into a string of twice the size.
        minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
      },
    },
  },
};

const notebook: ViteUserConfig = {
  root: join(root, "packages/notebook"),
  build: {
    outDir: join(root, "dist/notebook"),
    emptyOutDir: true,
    // Browsers that know light-dark(), so that it is left as written.
    target: ["chrome123", "firefox128", "safari18"],
    // The content security policy allows no data: URL for a font.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      // "use client" in React libraries means nothing without server components.
      onLog: (level, log, report) => (log.code === "MODULE_LEVEL_DIRECTIVE" ? undefined : report(level, log)),
    },
  },
};

const browserTests = "packages/testing/e2e/notebook/**/*.test.ts";

/** Each group builds only what it runs, and only if one of its files is chosen. */
const tests: ViteUserConfig = {
  test: {
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
    // The default leaves one core free, which on two is half the machine.
    maxWorkers: "100%",
    projects: [
      { name: "unit", include: ["packages/*/src/**/*.test.{ts,tsx}"], exclude: ["packages/testing/**"] },
      {
        name: "e2e",
        include: ["packages/testing/**/*.test.ts"],
        exclude: [browserTests],
        globalSetup: "packages/testing/src/build.ts",
      },
      { name: "browser", include: [browserTests], globalSetup: "packages/testing/src/build.ts" },
    ].map((test) => ({ extends: true, test })),
  },
};

export default defineConfig(({ mode }) => ({ cli, notebook })[mode] ?? tests);
