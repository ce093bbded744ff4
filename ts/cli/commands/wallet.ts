/** `abke wallet`: serves the wallet, or writes it out for a static host. */

import { createServer } from "node:http";
import { join } from "node:path";
import { type Command, Option } from "commander";
import { invalidArgument } from "../../engine/errors.js";
import { addressOptions, hostAndPort, listen, stopListening } from "../../server/listen.js";
import { headersFile, walletFiles } from "../../server/wallet/files.js";
import { walletHandler } from "../../server/wallet/handler.js";
import { Draft } from "../io/drafts.js";
import { makeFolder } from "../io/make-folder.js";
import { summarise } from "../io/write.js";
import { finish, wholeNumber } from "../options.js";
import { serveUntilStopped } from "./servers.js";

interface WalletOptions {
  port: number;
  host?: string;
  output?: string;
  force?: boolean;
  json?: boolean;
}

async function writeOut(output: string, { force, json }: WalletOptions): Promise<void> {
  if (output === "-") throw invalidArgument("The wallet is several files. Give -o a folder");
  makeFolder(output, { secret: false });
  const drafts = [...walletFiles(), ["_headers", headersFile()] as const].map(([name, content]) => {
    const draft = new Draft(join(output, name), { secret: false, force });
    draft.write(content);
    return draft;
  });
  await Draft.publish(drafts);
  const files = drafts.map(({ path }) => path);
  await summarise(
    { output, json },
    { files },
    `Wrote the wallet to ${output}. Serve it over https, on a host of its own`,
  );
}

async function wallet(options: WalletOptions): Promise<void> {
  if (options.output !== undefined) return writeOut(options.output, options);
  if (options.force) throw invalidArgument("--force replaces files, so it needs -o");
  const server = createServer(walletHandler());
  await listen(server, addressOptions(options.port, options.host));
  function close(): Promise<void> {
    const stopped = stopListening(server);
    server.closeAllConnections();
    return stopped;
  }
  await serveUntilStopped({ url: `http://${hostAndPort(server)}`, close }, options);
}

export function addWallet(program: Command): void {
  const output = new Option("-o, --output <folder>", "write the wallet's files there, and do not serve them");
  const command = program
    .command("wallet")
    .description("serve the wallet that keeps visitors' credentials, or write it out for a static host")
    .option("--port <port>", "the port, or 0 for any free one", wholeNumber, 8082)
    .option("--host <host>", "the address to listen on (default: 127.0.0.1)")
    .addOption(output.conflicts(["port", "host"]))
    .option("-f, --force", "replace files that exist")
    .action(wallet);
  finish(command, "abke wallet --port 8082", "abke wallet -o public");
}
