import { once } from "node:events";
import express from "express";

/** The strictest Content-Security-Policy that abke promises to work under. It blocks the worker too. */
export const STRICT_CSP = "script-src 'self' 'wasm-unsafe-eval'";

/**
 * Serves folders, given by URL prefix, on loopback. `/page?script=…` is an empty page that loads that module, under
 * the Content-Security-Policy in `csp` if there is one.
 */
export async function serveFolders(folders, { csp } = {}) {
  const app = express();
  if (csp) app.use((_request, response, next) => response.set("Content-Security-Policy", csp) && next());
  app.get("/page", (request, response) => {
    const script = encodeURI(request.query.script);
    response.send(`<!doctype html><link rel="icon" href="data:,"><script type="module" src="${script}"></script>`);
  });
  for (const [prefix, folder] of Object.entries(folders)) app.use(prefix, express.static(folder));
  const server = app.listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    pageFor: (script) => `${url}/page?script=${script}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
