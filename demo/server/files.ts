/** The built pages. They are read once, so no request ever names a path on the disk. */

import { readdir, readFile } from "node:fs/promises";
import { extname, join, sep } from "node:path";
import { type Routes, send } from "./http.js";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
};

export async function fileRoutes(folder: string): Promise<Routes> {
  const routes: Routes = {};
  for (const name of await readdir(folder, { recursive: true })) {
    const type = TYPES[extname(name)];
    if (!type) continue;
    const body = await readFile(join(folder, name));
    const path = `/${name.replaceAll(sep, "/")}`;
    for (const alias of [path, path.replace(/(index)?\.html$/, "")]) {
      routes[`GET ${alias}`] = (_request, response) => send(response, type, body);
    }
  }
  return routes;
}
