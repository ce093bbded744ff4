/** An encrypted file in the text form that keys have, written and read as a stream. */

import { type Bytes, concat } from "../engine/bytes.js";
import { AbkeError, invalidArgument } from "../engine/errors.js";
import { encodingOf } from "../engine/text.js";
import {
  base64Lines,
  damagedText,
  LINE_BYTES,
  markerLine,
  notTextForm,
  readBase64,
  withoutBlanks,
} from "../engine/text-form.js";
import type { Input, NextPiece } from "./stream/input.js";
import type { Job } from "./stream/job.js";

/** More than the longest marker line. */
const MARKER_LENGTH = 64;

/**
 * The option of everything that writes an encrypted file.
 *
 * @example
 * const text = await encrypt(publicKey, "nurse", record, { armor: true });
 */
export interface ArmorOptions {
  /** Gives text that survives e-mail and JSON, and is 35% longer. A stream gives its UTF-8. */
  armor?: boolean | undefined;
}

/** `job`, with its output in armour if a caller's `armor` asks for that. */
export function armouredIf(armor: unknown, job: Job): Job {
  if (armor !== undefined && typeof armor !== "boolean") throw invalidArgument("armor must be true or false");
  if (!armor) return job;
  return async (input, write, signal) => {
    // The first line waits for the header, so that a job which fails at once writes nothing.
    let opening = markerLine("BEGIN", "Ciphertext");
    let partLine: Bytes = new Uint8Array();
    const writeText = (text: string): Promise<void> => write(new TextEncoder().encode(text));
    const writeLines = async (piece: Bytes | Promise<Bytes>): Promise<void> => {
      const bytes = concat([partLine, await piece]);
      const whole = bytes.length - (bytes.length % LINE_BYTES);
      const text = opening + base64Lines(bytes.subarray(0, whole));
      [opening, partLine] = ["", bytes.subarray(whole)];
      await writeText(text);
    };
    await job(input, writeLines, signal);
    await writeText(base64Lines(partLine) + markerLine("END", "Ciphertext"));
  };
}

/** A whole output, as a string if it is armour. */
export async function asTextIf(armor: unknown, output: Promise<Bytes>): Promise<Bytes | string> {
  const bytes = await output;
  try {
    return armor ? new TextDecoder().decode(bytes) : bytes;
  } catch (cause) {
    throw new AbkeError("LIMIT_EXCEEDED", "The armour is too long for a string. Use a stream", { cause });
  }
}

/** Whether a file that starts so is an encrypted file in armour. */
export function startsArmoured(start: Uint8Array): boolean {
  const text = new TextDecoder(encodingOf(start)).decode(start.subarray(0, 4096));
  return /^-----BEGINABKE(SHORT)?CIPHERTEXT/.test(withoutBlanks(text));
}

/** The text of `start` and all that follows it, in pieces and without blanks. */
async function* textOf(start: Bytes, rest: Input): AsyncGenerator<string, void> {
  // Bytes that are not text become U+FFFD, which neither a marker nor base64 admits.
  const decoder = new TextDecoder(encodingOf(start));
  let held = "";
  for (let piece: Bytes | undefined = start; piece; piece = await rest.readSome()) {
    const text = held + decoder.decode(piece, { stream: true });
    held = text.endsWith("\\") ? "\\" : "";
    yield withoutBlanks(text.slice(0, text.length - held.length));
  }
  yield held + decoder.decode();
}

async function* decode(pieces: AsyncGenerator<string, void>, subject: string): AsyncGenerator<Bytes, undefined> {
  let text = "";
  async function readMore(): Promise<boolean> {
    const { done, value } = await pieces.next();
    if (!done) text += value;
    return !done;
  }
  function take(length: number): Bytes {
    const bytes = readBase64(text.slice(0, length));
    text = text.slice(length);
    if (!bytes || (bytes.length % 3 && !text.startsWith("-"))) throw damagedText(subject);
    return bytes;
  }

  while (text.length < MARKER_LENGTH && (await readMore()));
  const [begin, label] = /^-----BEGIN(ABKE[A-Z]{1,32})-----/.exec(text) ?? [];
  if (!begin) throw notTextForm(text, subject);
  text = text.slice(begin.length);

  while (!text.includes("-")) {
    // The last group of four waits for what follows it, since only the last of all may be padded.
    yield take(Math.max(0, text.length - 1) & ~3);
    if (!(await readMore())) throw new AbkeError("MALFORMED", "The file was cut short: its -----END line is missing");
  }
  yield take(text.indexOf("-"));

  while (text.length < MARKER_LENGTH && (await readMore()));
  if (text !== `-----END${label}-----`) throw damagedText(subject);
}

/** The bytes inside the armour that begins with `start` and goes on in `rest`. They end only if the armour ends well. */
export function withoutArmour(start: Bytes, rest: Input, subject: string): NextPiece {
  const pieces = decode(textOf(start, rest), subject);
  let next: Promise<Bytes | undefined> = Promise.resolve(undefined);
  // A generator that has thrown says "done" to the next call. The chain repeats its error instead.
  return () => (next = next.then(async () => (await pieces.next()).value));
}
