/** What `abke/server` is in Cloudflare Workers, which have no threads, no files and none of Node's sockets. */

import { AbkeError } from "../engine/errors.js";

function refuse(): never {
  throw new AbkeError("UNSUPPORTED_PLATFORM", "abke/server cannot run in a Cloudflare Worker. Use Node, Bun or Deno");
}

async function reject(): Promise<never> {
  refuse();
}

export {
  AbkeError,
  refuse as FileLedger,
  refuse as createTickets,
  refuse as walletHandler,
  reject as createProxy,
  reject as createServer,
  reject as startWorkerProxy,
};
