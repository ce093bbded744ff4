/** Opening and closing a port, with coded errors. */

import type { Server } from "node:net";
import { AbkeError, invalidArgument } from "../engine/errors.js";
import { integerOption } from "../engine/options.js";

/** Where a server listens. */
export interface ListenAddress {
  port: number;
  host: string;
}

const ADVICE: Record<string, string> = {
  EADDRINUSE: "it is in use. Stop the other program, or choose another port",
  EACCES: "permission was denied. Choose a port from 1024 up",
  EADDRNOTAVAIL: "this machine has no such address. Check host",
  ENOTFOUND: "that name does not resolve. Check host",
};

/** Checks a caller's `port` and `host`. Only an explicit `host` opens the port to other machines. */
export function addressOptions(port: unknown, host: unknown = "127.0.0.1"): ListenAddress {
  if (typeof host !== "string" || !host) throw invalidArgument('host must be a name or an address, such as "0.0.0.0"');
  return { port: integerOption(port, "port", 0, 65535), host };
}

/** Resolves once `server` listens, and rejects as `CONNECTION` if it cannot. */
export function listen(server: Server, { port, host }: ListenAddress): Promise<void> {
  return new Promise((resolve, reject) => {
    // The listener stays, so that a later failure to accept one connection does not end the process.
    server.on("error", (cause: NodeJS.ErrnoException) => {
      const advice = ADVICE[cause.code ?? ""] ?? cause.message;
      reject(new AbkeError("CONNECTION", `Cannot listen on port ${port} of ${host}: ${advice}`, { cause }));
    });
    server.listen({ port, host }, resolve);
  });
}

/** Stops accepting at once, and resolves when the last connection has ended. */
export function stopListening(server: Server): Promise<void> {
  return new Promise((resolve) => server.close(() => resolve()));
}

/** The `host:port` at which this machine reaches `server`, if that is listening on a TCP port. */
export function hostAndPort(server: Server): string | undefined {
  const bound = server.address();
  if (!bound || typeof bound === "string") return undefined;
  const address = bound.address === "0.0.0.0" || bound.address === "::" ? "127.0.0.1" : bound.address;
  return `${address.includes(":") ? `[${address}]` : address}:${bound.port}`;
}
