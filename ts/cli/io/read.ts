/** Reading files and standard input, which "-" names. */

import { type BigIntStats, fstatSync } from "node:fs";
import { open } from "node:fs/promises";
import type { RangeSource } from "../../abe/index.js";
import { type Bytes, concat } from "../../engine/bytes.js";
import { AbkeError, invalidArgument } from "../../engine/errors.js";
import { MAX_STORED_LENGTH } from "../../engine/stored.js";
import { decodeText } from "../../engine/text.js";
import { about, FileError, fileError } from "../failure.js";
import { formatBytes, note } from "./display.js";
import { closeOnRelease, protectKey, refuseIfStdout, statOf, takeStdin } from "./in-use.js";
import { parseJson } from "./json.js";

const MiB = 1024 * 1024;
const READ_BYTES = MiB;

/** The most that is read of each kind of file that is held in memory whole. */
export const MAX_BYTES = {
  token: MiB,
  /** The longest policy that the library allows takes 512 KiB when it is saved as UTF-16. */
  policy: MiB,
  json: 8 * MiB,
  /** Enough for a circuit at the limit on gates. */
  circuit: 480 * MiB,
  key: MAX_STORED_LENGTH,
} as const;

/** An open file. */
export interface Source {
  name: string;
  stats: BigIntStats;
  /** Whether a person is typing it. */
  typed: boolean;
  /** Each piece is valid only until the next is asked for. */
  pieces: AsyncIterable<Uint8Array>;
}

export function nameOf(path: string): string {
  return path === "-" ? "standard input" : path;
}

/** The file's length, if that is known ahead. */
export function sizeOf({ stats }: Source): number | undefined {
  return stats.isFile() ? Number(stats.size) : undefined;
}

export async function openFile(path: string): Promise<Source> {
  const name = nameOf(path);
  const failed = (error: unknown): never => {
    throw fileError("read", name, error);
  };
  const file = path === "-" ? undefined : await open(path).catch(failed);
  if (file) closeOnRelease(file);
  const stats = fstatSync(file?.fd ?? 0, { bigint: true });
  if (stats.isDirectory()) throw new FileError("FILE", `Cannot read ${name}: it is a folder`);
  if (file) refuseIfStdout(stats, name);
  const stdin = file ? undefined : takeStdin();

  async function* pieces(): AsyncGenerator<Uint8Array> {
    try {
      if (stdin?.isTTY) note("Reading from the terminal. End with Ctrl-D, or name a file instead.");
      if (stdin) yield* stdin;
      for (const buffer = new Uint8Array(READ_BYTES); file; ) {
        const { bytesRead } = await file.read(buffer, 0, buffer.length, null);
        if (!bytesRead) return;
        yield buffer.subarray(0, bytesRead);
      }
    } catch (error) {
      failed(error);
    } finally {
      await file?.close();
    }
  }
  return { name, stats, typed: Boolean(stdin?.isTTY), pieces: pieces() };
}

function tooLarge({ name }: Source, maxBytes: number): AbkeError {
  return new AbkeError("LIMIT_EXCEEDED", `${name} is too large: the limit is ${formatBytes(maxBytes)}`);
}

/** Refuses a file by its length alone, before the rest of it is read. */
export function checkSize(source: Source, maxBytes: number): void {
  if ((sizeOf(source) ?? 0) > maxBytes) throw tooLarge(source, maxBytes);
}

/** Reads to the end, or for as long as `wanted` asks for more after each piece. */
export async function readSource(
  source: Source,
  maxBytes: number,
  wanted: (parts: readonly Bytes[], length: number) => boolean = () => true,
): Promise<Bytes> {
  const parts: Bytes[] = [];
  let length = 0;
  for await (const piece of source.pieces) {
    length += piece.length;
    if (length > maxBytes) throw tooLarge(source, maxBytes);
    parts.push(new Uint8Array(piece));
    if (!wanted(parts, length)) break;
  }
  return concat(parts);
}

async function textOf(source: Source, maxBytes: number): Promise<string> {
  checkSize(source, maxBytes);
  return decodeText(await readSource(source, maxBytes), source.name, "INVALID_ARGUMENT");
}

export async function readText(path: string, maxBytes: number): Promise<string> {
  return textOf(await openFile(path), maxBytes);
}

/** The library checks the shape, so the caller names the type that it will pass the result as. */
export async function readJson<Shape>(path: string): Promise<Shape> {
  const text = await readText(path, MAX_BYTES.json);
  return about(nameOf(path), () => {
    const value = parseJson(text);
    if (typeof value !== "object" || value === null) throw invalidArgument("Expected a JSON object, in { and }");
    return value as Shape;
  });
}

/** The text of a file that holds a token or a passphrase. No output may replace it. */
export async function readSecretText(path: string): Promise<string> {
  const source = await openFile(path);
  protectKey(source.stats);
  return textOf(source, MAX_BYTES.token);
}

/** A token: one line, which never shows in an error. */
export function tokenIn(text: string, name: string): string {
  const token = text.trim();
  if (/^[!-~]+$/.test(token)) return token;
  throw invalidArgument(`${name} must hold one token of printable ASCII, with no spaces`);
}

export async function readToken(path: string): Promise<string> {
  return tokenIn(await readSecretText(path), nameOf(path));
}

/** A plain file, to be read at any offset. */
export async function openForRanges(path: string): Promise<RangeSource> {
  if (path === "-" || statOf(path)?.isFile() === false) {
    throw invalidArgument("--range needs a plain file or a URL. A pipe or a folder cannot be read in parts");
  }
  const failed = (error: unknown): Promise<never> => Promise.reject(fileError("read", path, error));
  const file = await open(path).catch(failed);
  closeOnRelease(file);
  const stats = fstatSync(file.fd, { bigint: true });
  refuseIfStdout(stats, path);
  return {
    size: Number(stats.size),
    async read(offset, length) {
      const { buffer, bytesRead } = await file.read(new Uint8Array(length), 0, length, offset).catch(failed);
      return buffer.subarray(0, bytesRead);
    },
  };
}
