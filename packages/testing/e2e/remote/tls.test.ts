import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createSecureServer } from "node:http2";
import { join } from "node:path";
import { createProject } from "@lanebook/testing";
import { expect, onTestFinished, test } from "vitest";
import { hasTemporal } from "../../src/temporal.mjs";

test.skipIf(!hasTemporal)("TLS, a client certificate and an API key reach the connection", async () => {
  const project = createProject();
  const [key, cert] = [join(project.root, "key.pem"), join(project.root, "cert.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=temporal.test -addext subjectAltName=DNS:temporal.test";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });

  const tls = { key: readFileSync(key), cert: readFileSync(cert), ca: readFileSync(cert), requestCert: true };
  const server = createSecureServer({ ...tls, rejectUnauthorized: true }).on("stream", (stream, { authorization }) => {
    const refusal = { "content-type": "application/grpc", "grpc-status": 16, "grpc-message": `saw ${authorization}` };
    stream.respond(refusal, { endStream: true });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());

  const connect = async (env) => (await project.start(["worker", "--label", "pool"], { env }).done).stderr;
  const keyed = {
    TEMPORAL_ADDRESS: `127.0.0.1:${server.address().port}`,
    TEMPORAL_TLS_SERVER_NAME: "temporal.test",
    TEMPORAL_API_KEY: "made-up",
  };
  expect(await connect(keyed)).toMatch(/TLS with Temporal .*self.signed[^]*TEMPORAL_TLS_SERVER_CA_CERT_PATH/);
  const certified = {
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert,
    TEMPORAL_TLS_CLIENT_CERT_PATH: cert,
    TEMPORAL_TLS_CLIENT_KEY_PATH: key,
  };
  expect(await connect({ ...keyed, ...certified })).toContain("refused the connection: saw Bearer made-up");
});
