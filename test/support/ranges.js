import { serve } from "../proxy/support.js";

/** Web storage for one test, which answers `Range` from `find(path)`. It notes each request's headers, and the bytes sent. */
export async function serveRanges(find) {
  const storage = { requests: [], sent: 0 };
  storage.url = await serve(({ url, headers }, response) => {
    storage.requests.push({ ...headers, url });
    const file = find(url);
    if (!file) return response.writeHead(404).end();
    const [, first, last] = /^bytes=(\d+)-(\d+)$/.exec(headers.range ?? "")?.map(Number) ?? [];
    if (first === undefined) return response.end(file);
    const part = file.subarray(first, last + 1);
    if (!part.length) return response.writeHead(416).end();
    storage.sent += part.length;
    response.writeHead(206, { "content-range": `bytes ${first}-${first + part.length - 1}/${file.length}` }).end(part);
  });
  return storage;
}
