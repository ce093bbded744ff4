/** What a request's method and URL ask for. */

import type { IncomingMessage, ServerResponse } from "node:http";
import { checkFileName } from "../../abe/outsourcing/file-name.js";
import { KEYS_PATH, ROOT_PATH } from "../../abe/outsourcing/protocol.js";
import type { ProxyAction, Settings } from "./options.js";
import { Refusal } from "./refusals.js";

const UPLOADED_KEY_ROUTE = /^keys\/([0-9a-f]{16,128})(?:\/(transform|file))?(?:\?(.*))?$/;
/** Its first group is empty, where the other has a key's id. */
const MEDIATED_ROUTE = /^()(transform|file)(?:\?(.*))?$/;

export function noRoute(): Refusal {
  return new Refusal(404, "INVALID_ARGUMENT", "This is an abke proxy, and it has no such route. Check its address");
}

/** What follows the root path, if the request is the proxy's. `isShared` says that others' routes come after it. */
export function routeOf({ url = "" }: IncomingMessage, settings: Settings, isShared: boolean): string | undefined {
  const { path, transformKeys } = settings;
  if (!url.startsWith(path + ROOT_PATH)) return undefined;
  const route = url.slice((path + ROOT_PATH).length);
  // A program with no mediated keys may have a /v1/file of its own.
  const isMediated = MEDIATED_ROUTE.test(route) && (transformKeys || !isShared);
  return isMediated || url.startsWith(path + KEYS_PATH) ? route : undefined;
}

/** `URLSearchParams` turns bytes that are not UTF-8 into U+FFFD, which would give many names to one file. */
function isEncodedUtf8(query: string): boolean {
  try {
    decodeURIComponent(query.replace(/%(?![0-9a-f]{2})/gi, "%25"));
    return /^[ -~]*$/.test(query);
  } catch {
    return false;
  }
}

function nameIn(query: string): string {
  const names = new URLSearchParams(query).getAll("name");
  if (names.length === 1 && isEncodedUtf8(query)) return checkFileName(names[0]);
  throw new Refusal(400, "INVALID_ARGUMENT", "The query must give one name, as percent-encoded UTF-8");
}

/** The action of a route, and its query. */
export function actionOf(
  route: string,
  { request, response }: { request: IncomingMessage; response: ServerResponse },
  isMediating: boolean,
): { asked: ProxyAction; query: string } {
  const [, keyId, verb, query = ""] = UPLOADED_KEY_ROUTE.exec(route) ?? MEDIATED_ROUTE.exec(route) ?? [];
  if (keyId === undefined) throw noRoute();
  // Someone whose key was withdrawn could otherwise go on with a copy of it, or with its id.
  if (isMediating && keyId) {
    throw new Refusal(
      403,
      "DECLINED",
      "It takes no key from a caller. Use the RetrievalKey that its operator gave you",
    );
  }
  if (!isMediating && !keyId) {
    const advice = "Use a SecretKey, or give the proxy the transformKeys option";
    throw new Refusal(404, "INVALID_ARGUMENT", `It holds no mediated keys, so a RetrievalKey is not enough. ${advice}`);
  }
  const method = verb === "file" ? "GET" : verb ? "POST" : "PUT";
  if (request.method !== method) {
    response.setHeader("allow", `${method}, OPTIONS`);
    throw new Refusal(405, "INVALID_ARGUMENT", `This route takes ${method}`);
  }
  if (method === "GET") return { asked: { action: "fetch", keyId, name: nameIn(query) }, query };
  return { asked: { action: verb ? "transform" : "upload", keyId }, query };
}
