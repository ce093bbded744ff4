/** The commands that listen until they are stopped. */

import { createHash, timingSafeEqual } from "node:crypto";
import { createReadStream } from "node:fs";
import { opendir, realpath, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import { type Command, Option } from "commander";
import { AbkeError, invalidArgument } from "../../engine/errors.js";
import { createProxy, createServer, type ProxyOptions } from "../../server/index.js";
import { fileError } from "../failure.js";
import { note, show, toJson } from "../io/display.js";
import { loadEach, loadStored } from "../io/stored.js";
import { keysUnder } from "../key-folder.js";
import {
  circuitOption,
  collect,
  finish,
  type PolicyOptions,
  readAuthorization,
  readCircuits,
  readPolicy,
  takesPolicy,
  wholeNumber,
} from "../options.js";

interface ListenOptions {
  port: number;
  host?: string;
  origin?: string[];
  workers?: number;
  json?: boolean;
}

interface ServeOptions extends ListenOptions, PolicyOptions {
  issuer: string[];
  audience?: string[];
  identity?: string;
  revocations?: string[];
  pseudonym?: boolean;
  topic?: string;
  site?: string;
  pseudonymIssuer?: string;
  circuit?: string[];
}

function listens(command: Command, port: number): Command {
  return command
    .option("--port <port>", "the port, or 0 for any free one", wholeNumber, port)
    .option("--host <host>", "the address to listen on (default: 127.0.0.1)")
    .option("--origin <origin>", "a web page's origin that may connect (repeatable)", collect)
    .option("--workers <count>", "worker threads (default: one for each core, up to 8)", wholeNumber);
}

/** Prints the address, and serves until Ctrl-C. A second one ends the process at once. */
export async function serveUntilStopped(
  server: { url: string; close(): Promise<void> },
  options: ListenOptions,
): Promise<void> {
  const stopped = new Promise<void>((resolve) => {
    const stop = (): void => {
      process.off("SIGINT", stop).off("SIGTERM", stop);
      resolve();
    };
    process.on("SIGINT", stop).on("SIGTERM", stop);
  });
  await show(options, { url: server.url }, [`Listening on ${server.url}`]);
  await stopped;
  await server.close();
}

function logFailure({ json }: ListenOptions, error: Error & { code?: string }): void {
  const { code, message, cause } = error;
  const line = code === "INTERNAL" && cause instanceof Error ? `${message}: ${cause.message}` : message;
  note(json ? toJson({ event: "failure", code, message: line }) : `Failed: ${line}`);
}

async function serve(options: ServeOptions): Promise<void> {
  const { port, host, audience, origin, workers, json, topic, site, pseudonymIssuer: issuer } = options;
  if (!options.pseudonym && (topic ?? site ?? issuer) !== undefined) {
    throw invalidArgument("--topic, --site and --pseudonym-issuer need --pseudonym");
  }
  const issuers = await loadEach(options.issuer, "IssuerPublicKey");
  const revocations = await loadEach(options.revocations ?? [], "RevocationList");
  // The keys and the lists are fixed for the run, so what does not pair up now never will.
  if (revocations.some(({ keyId }) => issuers.every(({ id }) => id !== keyId))) {
    throw new AbkeError("WRONG_AUTHORITY", "A --revocations list belongs to none of the keys that -r gives");
  }
  const unlisted = issuers.find(({ id, revocable }) => revocable && revocations.every(({ keyId }) => keyId !== id));
  if (unlisted) throw invalidArgument(`A key of "${unlisted.name}" is revocable, so give its list with --revocations`);
  const server = await createServer({
    policy: await readPolicy(options),
    issuers,
    revocations,
    pseudonym: options.pseudonym && { topic, site, issuer },
    identity: options.identity === undefined ? undefined : await loadStored(options.identity, "ServerIdentity"),
    circuits: await readCircuits(options.circuit),
    port,
    host,
    audience,
    origins: origin,
    workers,
    onError: (error) => logFailure(options, error),
    async onSession(session) {
      const { policy, pseudonym } = session;
      const visitor = pseudonym ? `The visitor ${pseudonym}` : "A visitor";
      note(json ? toJson({ event: "login", policy, pseudonym }) : `${visitor} showed: ${policy}`);
      for await (const message of session) await session.send(message);
    },
  });
  await serveUntilStopped(server, options);
}

/** Serves the plain files under a folder, and follows no link out of it. */
async function filesUnder(folder: string): Promise<ProxyOptions["files"]> {
  await opendir(folder).then(
    (listing) => listing.close(),
    (error: unknown) => Promise.reject(fileError("read", folder, error)),
  );
  const root = join(await realpath(folder), sep);
  return async (name) => {
    const path = await realpath(join(root, name)).catch((error: NodeJS.ErrnoException) => {
      // The proxy knows the other ways in which a name can lead nowhere, but not links that form a loop.
      if (error.code !== "ELOOP") throw error;
    });
    return path?.startsWith(root) && (await stat(path)).isFile() ? createReadStream(path) : undefined;
  };
}

/** Compares hashes, so that neither the token nor its length shows in the time taken. */
function requiring(authorization: string): ProxyOptions["authorize"] {
  const hash = (text: string): Buffer => createHash("sha256").update(text).digest();
  return (request) => timingSafeEqual(hash(request.headers.authorization ?? ""), hash(authorization));
}

interface ProxyFlags extends ListenOptions {
  files?: string;
  filesTokenFile?: string;
  tokenFile?: string;
  keys?: string;
}

async function filesOption({ files, filesTokenFile }: ProxyFlags): Promise<ProxyOptions["files"]> {
  const authorization = await readAuthorization(filesTokenFile);
  if (files && /^https?:\/\//i.test(files)) return { url: files, headers: authorization ? { authorization } : {} };
  if (authorization) throw invalidArgument("--files-token-file needs --files with an http or https address");
  return files === undefined ? undefined : filesUnder(files);
}

async function proxy(options: ProxyFlags): Promise<void> {
  const { port, host, origin, workers, keys } = options;
  const authorization = await readAuthorization(options.tokenFile);
  const server = await createProxy({
    port,
    host,
    workers,
    cors: { origins: origin?.includes("*") ? "*" : origin },
    files: await filesOption(options),
    transformKeys: keys === undefined ? undefined : await keysUnder(keys, (error) => logFailure(options, error)),
    authorize: authorization === undefined ? undefined : requiring(authorization),
    onError: (error) => logFailure(options, error),
  });
  await serveUntilStopped(server, options);
}

export function addServe(program: Command): void {
  const issuer = new Option("-r, --issuer <file>", "the public key of an issuer to accept (repeatable)");
  const command = program
    .command("serve")
    .description("run a login server that echoes each message, to try clients against")
    .addOption(issuer.argParser(collect).makeOptionMandatory())
    .action(serve);
  takesPolicy(command, "what a visitor must show")
    .addOption(circuitOption())
    .option("--revocations <file>", "the list of a revocable key (repeatable)", collect)
    .option("--pseudonym", "ask each visitor for their pseudonym at this site")
    .option("--topic <text>", "what the pseudonym is for (default: a lasting account)")
    .option("--site <origin>", "the pseudonym's site; needed with several audiences")
    .option("--pseudonym-issuer <name>", "whose credential gives the pseudonym; needed with several issuers")
    .option("--identity <file>", "the server's identity, for clients that pin it")
    .option("--audience <origin>", "an origin that clients dial; needed off loopback (repeatable)", collect);
  finish(listens(command, 8080), 'abke serve -r gov.pub -p "born <= today - 18 years"');
}

export function addProxy(program: Command): void {
  const keys = new Option(
    "--keys <folder>",
    "mediated keys, as NAME.transform and NAME.token; delete either to withdraw one",
  );
  const command = program
    .command("proxy")
    .description("run a proxy that does the pairings of decryption for its clients")
    .option("--files <folder>", "also serve the encrypted files in this folder, or under this URL, by name")
    .option("--files-token-file <file>", "holds the bearer token for that URL")
    .option("--token-file <file>", "holds a bearer token that clients must send")
    .addOption(keys.conflicts("tokenFile"))
    .action(proxy);
  finish(
    listens(command, 8081),
    "abke proxy --files records --token-file token.txt",
    "abke proxy --keys keys --files https://bucket.example/records/",
  );
}
