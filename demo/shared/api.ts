/** A page's HTTP calls to its own server. */

const PATIENCE_MS = 8000;

export const NO_ANSWER = "The demo’s server does not answer. Is “npm start” still running?";

/** A failure whose message is written for the visitor. */
export class Trouble extends Error {}

async function call(path: string, init?: RequestInit): Promise<Uint8Array> {
  let response: Response;
  let body: Uint8Array;
  try {
    response = await fetch(`/api/${path}`, { ...init, signal: AbortSignal.timeout(PATIENCE_MS) });
    body = new Uint8Array(await response.arrayBuffer());
  } catch {
    throw new Trouble(NO_ANSWER);
  }
  if (response.ok) return body;
  throw new Trouble(parse<{ message: string }>(body).message);
}

function parse<Result>(body: Uint8Array): Result {
  return JSON.parse(new TextDecoder().decode(body));
}

export function postBytes(path: string, body?: Uint8Array): Promise<Uint8Array> {
  return call(path, { method: "POST", body: body && new Uint8Array(body) });
}

export async function post<Result = unknown>(path: string, data: object = {}): Promise<Result> {
  return parse(await call(path, { method: "POST", body: JSON.stringify(data) }));
}

export async function get<Result>(path: string): Promise<Result> {
  return parse(await call(path));
}
