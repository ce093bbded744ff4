/** Keys and credentials on disk. The command line writes the text form, and reads either. */

import { startsArmoured } from "../../abe/armour.js";
import { MAX_HEADER_BYTES } from "../../abe/header.js";
import { Authority, AuthorityPublicKey, RetrievalKey, SecretKey, TransformKey } from "../../abe/index.js";
import { type Bytes, concat } from "../../engine/bytes.js";
import { AbkeError } from "../../engine/errors.js";
import { hasMagic, readPreamble } from "../../engine/preamble.js";
import { type Stored, unpackStored } from "../../engine/stored.js";
import {
  Credential,
  HolderSecret,
  Issuer,
  IssuerPublicKey,
  RevocationList,
  ServerIdentity,
  ServerKey,
} from "../../index.js";
import { describe } from "../describe.js";
import { about } from "../failure.js";
import { protectKey } from "./in-use.js";
import { isLocked, secretWriter, unlockFile } from "./passphrases.js";
import { withProgress } from "./progress.js";
import { checkSize, MAX_BYTES, nameOf, openFile, readSource } from "./read.js";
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
  HolderSecret,
  RevocationList,
  ServerIdentity,
  ServerKey,
};

export type StoredKind = keyof typeof CLASSES;
export type Loaded<Kind extends StoredKind> = Awaited<ReturnType<(typeof CLASSES)[Kind]["from"]>>;

export function isStoredKind(kind: string): kind is StoredKind {
  return Object.hasOwn(CLASSES, kind);
}

function couldBeKey(start: Bytes): boolean {
  if (startsArmoured(start)) return false;
  if (isLocked(start)) return true;
  if (!hasMagic(start)) return Buffer.from(start).toString("latin1").replaceAll("\0", "").includes("-----BEGIN");
  try {
    return isStoredKind(readPreamble(start).kind);
  } catch {
    // Whoever parses these bytes meets the same error, and names the file in it.
    return false;
  }
}

/** All of a key's file. Of any other file, only enough to hold a header, so that a large one costs nothing. */
export async function readAsStored(path: string): Promise<Bytes> {
  const source = await openFile(path);
  protectKey(source.stats);
  let isKey = false;
  return readSource(source, MAX_BYTES.key, (parts, length) => {
    // Armour in UTF-16 takes under three times the bytes that it holds.
    if (length < MAX_HEADER_BYTES * (parts[0] && startsArmoured(parts[0]) ? 3 : 1)) return true;
    isKey ||= couldBeKey(concat(parts));
    if (isKey) checkSize(source, MAX_BYTES.key);
    return isKey;
  });
}

/** `readAsStored`, with any passphrase taken off. */
export async function readStored(path: string): Promise<Bytes> {
  const file = await readAsStored(path);
  return isLocked(file) ? unlockFile(file, path) : file;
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
  const bytes = await readStored(path);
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
  const textOf = await secretWriter();
  const secret = await withProgress("Making keys", make);
  await sink.write(new TextEncoder().encode(await textOf(secret)));
  await sink.finish();
  await summarise(options, { output: options.output, ...describe(secret) }, `Wrote ${options.output}. Keep it secret.`);
}

/** Writes NAME.key and NAME.pub, or neither. */
export async function saveKeyPair(
  options: OutputOptions,
  make: () => Promise<Stored & { publicKey: Stored }>,
  form?: "as read",
): Promise<void> {
  const write = openPair(options, { suffix: ".key", secret: true }, { suffix: ".pub", secret: false });
  const textOf = await secretWriter(form);
  const secret = await withProgress("Making keys", make);
  const [key, publicKey] = await write(await textOf(secret), secret.publicKey.toText());
  const line = `Wrote ${key}, to keep secret, and ${publicKey}, to publish.`;
  await summarise(options, { key, publicKey, ...describe(secret) }, line);
}
