/** The credentials and holder secrets in one file, under a passphrase. See docs/formats/wallet.md. */

import { fromUtf8, utf8 } from "../../engine/bytes.js";
import { AbkeError, Credential, HolderSecret } from "../../index.js";
import { lockBytes, unlockBytes } from "../../store/passphrase.js";
import {
  credentialId,
  heldCredential,
  markWrite,
  readCredentials,
  readMarks,
  readSecrets,
  secretId,
} from "./holdings.js";
import { change, type Write } from "./records.js";

const FORMAT = "abke wallet backup";
const VERSION = 1;
export const MAX_BACKUP_BYTES = 64 * 1024 * 1024;

export interface Counts {
  credentials: number;
  secrets: number;
}

function notABackup(): AbkeError {
  return new AbkeError("MALFORMED", "This is not a wallet's backup");
}

/** Gives the file's text to `deliver`, and then marks its secrets as saved. */
export async function makeBackup(passphrase: string, deliver: (text: string) => void): Promise<Counts> {
  const [credentials, secrets, earned] = await Promise.all([readCredentials(), readSecrets(), readMarks("earned")]);
  const counts = { credentials: credentials.found.size, secrets: secrets.found.size };
  if (!counts.credentials && !counts.secrets) return counts;
  const content = JSON.stringify({
    format: FORMAT,
    version: VERSION,
    credentials: [...credentials.found.values()].map(({ issuer: _, expires: __, ...held }) => held),
    secrets: [...secrets.found].map(([id, held]) => ({ ...held, earnedAt: earned.get(id)?.at })),
  });
  const bytes = utf8(content, "The backup");
  deliver(await lockBytes(bytes, passphrase).finally(() => bytes.fill(0)));
  // The visitor has the file by now, so a full disk must not be reported as a failed backup.
  await change([...secrets.found.keys()].map((id) => markWrite("saved", id))).catch(() => {});
  return counts;
}

function parse(bytes: Uint8Array): Record<keyof Counts, Record<string, unknown>[]> {
  let backup: Record<string, unknown>;
  try {
    backup = Object(JSON.parse(fromUtf8(bytes)));
  } catch {
    // The parser's message may quote a secret.
    throw notABackup();
  } finally {
    bytes.fill(0);
  }
  const { format, version, credentials, secrets } = backup;
  if (format === FORMAT && version !== VERSION) throw new AbkeError("UNSUPPORTED_VERSION", "A newer wallet wrote this");
  if (format !== FORMAT || !Array.isArray(credentials) || !Array.isArray(secrets)) throw notABackup();
  return { credentials: credentials.map(Object), secrets: secrets.map(Object) };
}

function text(value: unknown): string {
  if (typeof value === "string") return value;
  throw notABackup();
}

function time(value: unknown): number {
  if (typeof value === "number" && !Number.isNaN(new Date(value).getTime())) return value;
  throw notABackup();
}

/** Checks the whole backup, and then adds in one step what the wallet lacks. It counts what was new. */
export async function restoreBackup(file: Uint8Array, passphrase: string): Promise<Counts> {
  const backup = parse(await unlockBytes(file, passphrase));
  const [credentials, secrets, earned] = await Promise.all([readCredentials(), readSecrets(), readMarks("earned")]);
  const writes: Write[] = [];
  const added = { credentials: 0, secrets: 0 };

  for (const item of backup.secrets) {
    const slot = { origin: text(item.origin), issuer: text(item.issuer), subject: text(item.subject) };
    const held = {
      ...slot,
      addedAt: time(item.addedAt),
      secret: (await HolderSecret.from(text(item.secret))).toText(),
    };
    const id = await secretId(held);
    writes.push(markWrite("saved", id));
    if (item.earnedAt !== undefined && !earned.has(id)) writes.push(markWrite("earned", id, time(item.earnedAt)));
    if (secrets.found.has(id)) continue;
    writes.push([`secret/${id}`, held]);
    added.secrets++;
  }
  for (const item of backup.credentials) {
    const holder = item.holder === undefined ? undefined : text(item.holder);
    const credential = await Credential.from(text(item.credential));
    const held = { ...heldCredential(credential, text(item.origin), holder), addedAt: time(item.addedAt) };
    const id = await credentialId(held);
    if (credentials.found.has(id)) continue;
    writes.push([`credential/${id}`, held]);
    added.credentials++;
  }
  await change(writes);
  return added;
}
