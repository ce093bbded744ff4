/** Any bytes under a passphrase, as an armoured age file. */

import { callAge } from "../engine/age-runner.js";
import { type Bytes, isBytes, utf8, webCrypto } from "../engine/bytes.js";
import { AbkeError, invalidArgument } from "../engine/errors.js";
import { MAX_STORED_LENGTH } from "../engine/stored.js";
import { encodingOf } from "../engine/text.js";
import { damagedText, readTextForm, startsLocked } from "../engine/text-form.js";

/** scrypt takes 2ⁿ KiB at the work factor n, so this is 1 GiB. `lock` and `age -p` use 18. */
const MAX_WORK_FACTOR = 20;

const AGE_VERSION = "age-encryption.org/v1\n";
const SCRYPT_HEADER = /^-> scrypt [A-Za-z0-9+/]{22} ([1-9]\d{0,8})\n[A-Za-z0-9+/]{43}\n--- [A-Za-z0-9+/]{43}\n/;

const FAILURES = {
  passphrase: ["INTEGRITY", "The passphrase is wrong, or the start of the locked key is damaged"],
  damage: ["INTEGRITY", "The locked key was changed or cut short. Copy it again from its source"],
  memory: ["LIMIT_EXCEEDED", "There is too little memory: a passphrase takes at least 256 MiB to use"],
} as const;

function failed(failure: keyof typeof FAILURES): AbkeError {
  const [code, message] = FAILURES[failure];
  return new AbkeError(code, message);
}

function checkPassphrase(passphrase: unknown): void {
  if (typeof passphrase !== "string" || !passphrase) {
    throw invalidArgument("The passphrase must be a string that is not empty");
  }
  utf8(passphrase, "The passphrase").fill(0);
}

function startOf(file: Uint8Array): string {
  return String.fromCharCode(...file.subarray(0, 256));
}

/** The binary age file, from armour as a string or as bytes, or from itself. */
function ageFileOf(locked: unknown): Bytes {
  if (typeof locked !== "string" && !isBytes(locked)) {
    throw invalidArgument("The locked key must be a string or a Uint8Array");
  }
  if (locked.length > MAX_STORED_LENGTH) {
    throw new AbkeError("LIMIT_EXCEEDED", "This is too large for a locked key: the limit is 480 MiB");
  }
  if (isBytes(locked) && startOf(locked).startsWith(AGE_VERSION)) return new Uint8Array(locked);
  const text = isBytes(locked) ? new TextDecoder(encodingOf(locked)).decode(locked) : locked;
  const file = readTextForm(text, /^AGEENCRYPTEDFILE$/);
  if (file) return file;
  if (startsLocked(text) || text.includes("-----BEGIN AGE")) throw damagedText("a locked key");
  throw new AbkeError("MALFORMED", "This is not a locked key. Read one that is not locked with its class's from");
}

/** Refuses at no cost what no passphrase could open, and what would take too much to try. */
function checkHeader(file: Bytes): void {
  const start = startOf(file);
  const [, workFactor] = (start.startsWith(AGE_VERSION) && SCRYPT_HEADER.exec(start.slice(AGE_VERSION.length))) || [];
  if (!workFactor) throw new AbkeError("MALFORMED", "This age file is damaged, or is not locked with a passphrase");
  if (Number(workFactor) > MAX_WORK_FACTOR) {
    const message = `The locked key asks for a work factor of ${workFactor}: the limit is ${MAX_WORK_FACTOR}`;
    throw new AbkeError("LIMIT_EXCEEDED", message);
  }
}

export async function lockBytes(content: Uint8Array, passphrase: string): Promise<string> {
  checkPassphrase(passphrase);
  webCrypto();
  const answer = await callAge({ action: "lock", passphrase, input: content });
  if ("failure" in answer) throw failed(answer.failure);
  return answer.output as string;
}

/** The caller wipes the result. */
export async function unlockBytes(locked: string | Uint8Array, passphrase: string): Promise<Bytes> {
  checkPassphrase(passphrase);
  const file = ageFileOf(locked);
  checkHeader(file);
  // age takes a passphrase's bytes as they are, and systems differ in how they spell an accented letter.
  for (const spelling of new Set([passphrase, passphrase.normalize("NFC"), passphrase.normalize("NFD")])) {
    const answer = await callAge({ action: "unlock", passphrase: spelling, input: file });
    if ("output" in answer) return answer.output as Bytes;
    if (answer.failure !== "passphrase") throw failed(answer.failure);
  }
  throw failed("passphrase");
}
