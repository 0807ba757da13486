import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startServer } from "./start.ts";

const folder = mkdtempSync(join(tmpdir(), "lanebook-gate-"));
let server, port, bearer;

beforeAll(async () => {
  vi.stubEnv("LANEBOOK_HOME", join(folder, "home"));
  for (const name of ["project", "pages"]) mkdirSync(join(folder, name));
  writeFileSync(join(folder, "pages/index.html"), "<title>Lanebook</title>");
  writeFileSync(join(folder, "beside.txt"), "private");
  server = await startServer({ project: join(folder, "project"), pages: join(folder, "pages"), port: 0 });
  port = new URL(server.origin).port;
  bearer = { authorization: `Bearer ${server.gate.token}` };
});

afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true });
});

/** `fetch` would neither send another Host nor leave a path as it is. */
function send(method, path, headers = {}) {
  return new Promise<any>((resolve, reject) => {
    request({ host: "127.0.0.1", port, method, path, headers, agent: false }, async (response) => {
      resolve({ status: response.statusCode, headers: response.headers, body: (await response.toArray()).join("") });
    })
      .on("upgrade", (response, socket) => {
        socket.destroy();
        resolve({ status: response.statusCode });
      })
      .on("error", reject)
      .end();
  });
}

const UPGRADE = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": Buffer.alloc(16).toString("base64"),
};

/** Taken from the app, so that a route added later is covered. Each GET is tried as a WebSocket too. */
function everyRoute() {
  return server.app.routes.flatMap(({ method, path }) => {
    const route = { method: method === "ALL" ? "POST" : method, path: path.replace(/:[^/]+|\*/g, "x"), headers: {} };
    return method === "GET" ? [route, { ...route, headers: UPGRADE }] : [route];
  });
}

async function expectRefused(routes, status, headers) {
  expect(routes.length).toBeGreaterThan(3);
  for (const route of routes) {
    const response = await send(route.method, route.path, { ...route.headers, ...headers });
    expect(response.status, `${route.method} ${route.path}`).toBe(status);
  }
}

const apiRoutes = () => everyRoute().filter(({ path }) => path.startsWith("/api/"));

test("nothing but the notebook's own files is served outside /api", () => {
  const outside = server.app.routes.filter(({ path }) => !path.startsWith("/api/"));
  expect(new Set(outside.map(({ path }) => path))).toEqual(new Set(["/*", "/assets/*"]));
});

test("every route refuses a missing or wrong token", async () => {
  await expectRefused(apiRoutes(), 401, {});
  await expectRefused(apiRoutes(), 401, { authorization: "Bearer wrong", cookie: `lanebook-${port}=wrong` });
  await expectRefused(apiRoutes(), 401, { cookie: `lanebook-1=${server.gate.token}` });
});

test.each(["https://example.test", "http://127.0.0.1:1", "null"])("every route refuses the Origin %s", (origin) =>
  expectRefused(everyRoute(), 403, { ...bearer, origin }),
);

test.each(["example.test:PORT", "127.0.0.1:1", "127.0.0.1"])("every route refuses the Host %s", (host) =>
  expectRefused(everyRoute(), 403, { ...bearer, host: host.replace("PORT", port) }),
);

test("every route refuses a page on another port, which sends our cookie and no Origin", () =>
  expectRefused(apiRoutes(), 403, { cookie: `lanebook-${port}=${server.gate.token}`, "sec-fetch-site": "same-site" }));

test("the token opens routes and streams, and no answer allows another origin", async () => {
  const response = await send("GET", "/api/project", { ...bearer, origin: server.origin });
  expect(JSON.parse(response.body).name).toBe("project");
  expect(response.headers).not.toHaveProperty("access-control-allow-origin");
  expect((await send("GET", "/api/stream", { ...bearer, ...UPGRADE })).status).toBe(101);
});

test("the address's token becomes a cookie that scripts cannot read, and leaves the address", async () => {
  const { headers } = await send("GET", `/?file=a.md&token=${server.gate.token}`);
  expect(headers.location).toBe(`${server.origin}/?file=a.md`);
  expect(headers["set-cookie"][0]).toMatch(/; HttpOnly; SameSite=Strict/);
  expect((await send("GET", "/api/project", { cookie: headers["set-cookie"][0].split(";")[0] })).status).toBe(200);
  expect((await send("GET", "/?token=wrong")).headers).not.toHaveProperty("set-cookie");
});

test("the ticket on the browser's command line signs in once, and is no token", async () => {
  const ticket = server.gate.issueTicket();
  expect((await send("GET", "/api/project", { authorization: `Bearer ${ticket}` })).status).toBe(401);
  expect((await send("GET", `/?token=${ticket}`)).headers).toHaveProperty("set-cookie");
  expect((await send("GET", `/?token=${ticket}`)).headers).not.toHaveProperty("set-cookie");
});

test("pages may run only our own scripts, and no path reaches past their folder", async () => {
  for (const path of ["/", "/runs/1"]) {
    const { body, headers } = await send("GET", path);
    expect(body).toBe("<title>Lanebook</title>");
    expect(headers["content-security-policy"]).toContain("default-src 'none'; script-src 'self';");
  }
  for (const path of ["/../beside.txt", "/%2e%2e/beside.txt", "/..%2fbeside.txt"]) {
    expect((await send("GET", path)).body).not.toContain("private");
  }
});
