/** Opens a client's connection, on the platform's WebSocket or on `ws`. */

import { AbkeError, asAbkeError } from "../engine/errors.js";
import { dial as dialInBrowser } from "./browser-socket.js";
import { Connection } from "./connection.js";
import { MAX_IN_FLIGHT_BYTES } from "./records.js";
import { CLOSE, type Dial } from "./socket.js";

/** A page with no bundler and no import map cannot resolve `#socket`, so only Node asks for it. */
async function platformDial(): Promise<Dial> {
  return globalThis.process?.versions?.node ? (await import("#socket")).dial : dialInBrowser;
}

/** Opens a connection, which closes when `stop` fires. */
export async function dialConnection(url: URL, stop: AbortSignal): Promise<Connection> {
  let connection: Connection;
  try {
    const dial = await platformDial();
    stop.throwIfAborted();
    // Records may come while the last message is still being checked. No close code tells a server why a login ended.
    const options = { earlyBytes: MAX_IN_FLIGHT_BYTES, handshakeCloseCode: CLOSE.normal };
    connection = new Connection((events) => dial(url.href, events), options);
  } catch (error) {
    throw asAbkeError(error, "CONNECTION", `Cannot connect to ${url.origin}`);
  }
  stop.addEventListener("abort", () => connection.close(stop.reason));
  if (await connection.opened()) return connection;

  const error = await connection.ended;
  if (error.code !== "CONNECTION") throw error;
  const advice = "Check the URL, and that the server is running and allows this origin";
  throw new AbkeError("CONNECTION", `Cannot connect to ${url.origin}. ${advice}. ${error.message}`, { cause: error });
}
