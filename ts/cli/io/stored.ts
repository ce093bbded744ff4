/** Keys and credentials on disk. The command line writes the text form, and reads either. */

import { Authority, AuthorityPublicKey, RetrievalKey, SecretKey, TransformKey } from "../../abe/index.js";
import { AbkeError } from "../../engine/errors.js";
import { type Stored, unpackStored } from "../../engine/stored.js";
import { Credential, Issuer, IssuerPublicKey, ServerIdentity, ServerKey } from "../../index.js";
import { describe } from "../describe.js";
import { about } from "../failure.js";
import { withProgress } from "./progress.js";
import { nameOf, readBytes } from "./read.js";
import { type OutputOptions, openPair, openSink, summarise } from "./write.js";

const CLASSES = {
  Authority,
  AuthorityPublicKey,
  SecretKey,
  TransformKey,
  RetrievalKey,
  Issuer,
  IssuerPublicKey,
  Credential,
  ServerIdentity,
  ServerKey,
};

export type StoredKind = keyof typeof CLASSES;
export type Loaded<Kind extends StoredKind> = Awaited<ReturnType<(typeof CLASSES)[Kind]["from"]>>;

export function isStoredKind(kind: string): kind is StoredKind {
  return Object.hasOwn(CLASSES, kind);
}

/** Reads a stored object of any one of `kinds`. */
export async function parseStored<Kind extends StoredKind>(form: Uint8Array, ...kinds: Kind[]): Promise<Loaded<Kind>> {
  const { kind, bytes } = unpackStored(form, ...(kinds.length > 1 ? [] : kinds));
  const known = kinds.find((name) => name === kind);
  if (!known) throw new AbkeError("MALFORMED", `Expected ${kinds.join(" or ")}, but got ${kind}`);
  const reader: { from(form: Uint8Array): Promise<Stored> } = CLASSES[known];
  return (await reader.from(bytes)) as Loaded<Kind>;
}

export async function loadStored<Kind extends StoredKind>(path: string, ...kinds: Kind[]): Promise<Loaded<Kind>> {
  const bytes = await readBytes(path);
  return about(nameOf(path), () => parseStored(bytes, ...kinds));
}

export async function loadEach<Kind extends StoredKind>(paths: string[], ...kinds: Kind[]): Promise<Loaded<Kind>[]> {
  const loaded: Loaded<Kind>[] = [];
  for (const path of paths) loaded.push(await loadStored(path, ...kinds));
  return loaded;
}

/** Writes the secret that `make` gives. The name is checked first, since issuing can spend a link. */
export async function saveSecret(options: OutputOptions, make: () => Promise<Stored>): Promise<void> {
  const sink = openSink(options, "secret");
  const secret = await withProgress("Making keys", make);
  await sink.write(new TextEncoder().encode(secret.toText()));
  await sink.finish();
  await summarise(options, { output: options.output, ...describe(secret) }, `Wrote ${options.output}. Keep it secret.`);
}

/** Writes NAME.key and NAME.pub, or neither. */
export async function saveKeyPair(
  options: OutputOptions,
  make: () => Promise<Stored & { publicKey: Stored }>,
): Promise<void> {
  const write = openPair(options, { suffix: ".key", secret: true }, { suffix: ".pub", secret: false });
  const secret = await withProgress("Making keys", make);
  const [key, publicKey] = write(secret.toText(), secret.publicKey.toText());
  const line = `Wrote ${key}, to keep secret, and ${publicKey}, to publish.`;
  await summarise(options, { key, publicKey, ...describe(secret) }, line);
}
