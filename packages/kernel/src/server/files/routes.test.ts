import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { openStore } from "../../store/store.ts";
import { errorResponse } from "../errors.ts";
import { EventHub } from "../stream/hub.ts";
import { fileRoutes } from "./routes.ts";

const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "lanebook-files-")));
const project = join(root, "project");
fs.mkdirSync(project);
const at = (path) => join(project, path);
const read = (path) => fs.readFileSync(at(path), "utf8");
const store = openStore(fs.mkdtempSync(join(project, ".home-")));
const app = fileRoutes({ project, store, events: new EventHub(), onClose: afterAll } as any).onError((error, c) =>
  errorResponse(error, c, console.error),
);
afterAll(() => {
  store.close();
  fs.rmSync(root, { recursive: true });
});

const get = (route, path) => app.request(`/${route}?${new URLSearchParams({ path })}`);
const post = (route, body) =>
  app.request(`/${route}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
const versionOf = async (path) => (await (await get("read", path)).json()).onDisk.version;
const save = async (path, text, version) => (await post("save", { path, text, version })).json();

test("an image is stored beside its document, and replaces nothing", async () => {
  const add = async (name, body, path = "pictures/a.md") => {
    const response = await app.request(`/image?${new URLSearchParams({ path, name })}`, { method: "POST", body });
    return response.ok ? (await response.json()).name : response.status;
  };
  await save("pictures/a.md", "", null);
  fs.symlinkSync(join(root, "absent.png"), at("pictures/link.png"));
  expect(await add("My plan (1).PNG", "one")).toBe("My-plan-1.png");
  expect(await add("My plan (1).png", "two")).toBe("My-plan-1-2.png");
  expect(await add("My plan (1).png", "one")).toBe("My-plan-1.png");
  expect(await add("../../図.png", "three")).toBe("図.png");
  expect(await add("link.png", "four")).toBe("link-2.png");
  expect([await add("run.sh", "x"), await add("a.png", ""), await add("a.png", "x", "../a.md")]).toEqual([
    415, 400, 403,
  ]);
  expect([read("pictures/My-plan-1.png"), read("pictures/My-plan-1-2.png")]).toEqual(["one", "two"]);
  expect(fs.readdirSync(root)).toEqual(["project"]);
});

test("a file that has not changed is not sent again", async () => {
  const { version } = await save("known.md", "one", null);
  const changed = async () => (await app.request(`/changed?path=known.md&since=${version}`)).json();
  expect(await changed()).toEqual({ changed: false });
  fs.writeFileSync(at("known.md"), "two");
  expect(await changed()).toMatchObject({ changed: true, onDisk: { text: "two" } });
});

test("a save against an old version writes nothing, and brings back what is there", async () => {
  const { version } = await save("new/a.md", "\uFEFFone\r\n", null);
  expect(await versionOf("new/a.md")).toBe(version);
  fs.writeFileSync(at("new/a.md"), "pulled");
  for (const stale of [version, null]) {
    expect(await save("new/a.md", "mine", stale)).toMatchObject({ saved: false, onDisk: { text: "pulled" } });
  }
  fs.rmSync(at("new/a.md"));
  expect(await save("new/a.md", "mine", version)).toEqual({ saved: false, onDisk: null });
  expect(fs.readdirSync(at("new"))).toEqual([]);
});

test("a save replaces the file whole, and keeps its mode and its links", async () => {
  fs.writeFileSync(at("real.md"), "one");
  fs.chmodSync(at("real.md"), 0o775);
  fs.symlinkSync("real.md", at("soft.md"));
  const reader = fs.openSync(at("real.md"), "r");
  const { version } = await save("soft.md", "two and more", await versionOf("soft.md"));
  expect([fs.readFileSync(reader, "utf8"), read("real.md")]).toEqual(["one", "two and more"]);
  fs.closeSync(reader);
  expect(fs.statSync(at("real.md")).mode & 0o777).toBe(0o775);

  fs.linkSync(at("real.md"), at("hard.md"));
  await save("real.md", "three", version);
  expect([read("hard.md"), read("soft.md")]).toEqual(["three", "three"]);
  await post("delete", { path: "soft.md" });
  expect([fs.existsSync(at("soft.md")), read("real.md")]).toEqual([false, "three"]);
});

test("a rename never replaces a file", async () => {
  for (const name of ["x.md", "y.md"]) fs.writeFileSync(at(name), name);
  expect((await post("rename", { from: "x.md", to: "y.md" })).status).toBe(409);
  expect([read("x.md"), read("y.md")]).toEqual(["x.md", "y.md"]);
});

test("a rename names the calls that it breaks, in the file and to it", async () => {
  const call = (id, src) => `::pipeline{#${id} src=${src}}\n\n`;
  await save(".claude/pipelines/build.md", call("sibling", "./lint.md") + call("named", "lint"), null);
  await save(".claude/pipelines/lint.md", "::git{action=push}\n", null);
  await save("ci.md", call("first", "build") + call("other", "lint"), null);
  const rename = async (from, to) => (await (await post("rename", { from, to })).json()).broken;
  expect(await rename(".claude/pipelines/lint.md", ".claude/pipelines/tidy.md")).toContainEqual({
    path: "ci.md",
    cell: "other",
    src: "tidy",
  });
  await rename(".claude/pipelines/tidy.md", ".claude/pipelines/lint.md");
  expect(new Set(await rename(".claude/pipelines/build.md", "ops/make.md"))).toEqual(
    new Set([
      { path: "ops/make.md", cell: "sibling", src: "../.claude/pipelines/lint.md" },
      { path: "ci.md", cell: "first", src: "ops/make.md" },
    ]),
  );
});

test("a tab of another project cannot write here", async () => {
  expect((await post("save", { path: "z.md", project: root, text: "", version: null })).status).toBe(409);
});

test("no route leaves the project, or serves what is not markdown or an image", async () => {
  for (const name of ["out.md", "out.png", "project/.env", "project/in.md"])
    fs.writeFileSync(join(root, name), "private");
  fs.symlinkSync(root, at("up"));
  fs.symlinkSync("../out.md", at("escape.md"));
  fs.symlinkSync("../unborn.md", at("dangling.md"));
  fs.symlinkSync(".env", at("secret.md"));
  for (const path of [
    "../out.md",
    join(root, "out.md"),
    "up/out.md",
    "escape.md",
    "dangling.md",
    "secret.md",
    ".env",
  ]) {
    const responses = [
      await get("read", path),
      await get("image", path.replace("out.md", "out.png")),
      await post("save", { path, text: "x", version: null }),
      await post("rename", { from: path, to: "taken.md" }),
      await post("rename", { from: "in.md", to: path }),
      await post("delete", { path }),
    ];
    for (const { status } of responses) expect([400, 403, 404], path).toContain(status);
  }
  expect(fs.readdirSync(root)).toEqual(["out.md", "out.png", "project"]);

  fs.writeFileSync(join(root, "out.md"), "# Private\n\n::git{action=push}\n");
  fs.mkdirSync(at(".claude/pipelines"), { recursive: true });
  fs.symlinkSync(join(root, "out.md"), at(".claude/pipelines/out.md"));
  expect(await (await app.request("/")).text()).not.toContain("Private");
});
