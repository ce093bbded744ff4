/** A slow link, as a relay on loopback. It has no loss and no slow start. */

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export const LINK = { delayMs: 33, megabitsPerSecond: 200 };

/** Each chunk leaves when those before it have, takes its time on the wire, and arrives one delay later. */
function carry(from: Socket, to: Socket, opensAt: number): void {
  let wireFreeAt = opensAt;
  let delivered: Promise<unknown> = Promise.resolve();
  const send = (length: number, deliver: () => void): void => {
    wireFreeAt = Math.max(wireFreeAt, performance.now()) + (length * 8) / (LINK.megabitsPerSecond * 1000);
    const arrival = sleep(wireFreeAt + LINK.delayMs - performance.now());
    delivered = Promise.all([delivered, arrival]).then(deliver);
  };
  from.on("data", (chunk: Buffer) => send(chunk.length, () => to.write(chunk)));
  from.on("end", () => send(0, () => to.end()));
  from.on("error", () => to.destroy());
}

/** Listens first and learns its target later, since the server must know the address that clients dial. */
export async function startLink(targetPort: () => number): Promise<string> {
  const options = { noDelay: true, allowHalfOpen: true };
  const relay = createServer(options, (client) => {
    const server = connect({ ...options, host: "127.0.0.1", port: targetPort() });
    // TCP's own handshake takes a round trip.
    carry(client, server, performance.now() + 2 * LINK.delayMs);
    carry(server, client, 0);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  return `ws://127.0.0.1:${(relay.address() as AddressInfo).port}`;
}
