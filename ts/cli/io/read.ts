/** Reading files and standard input, which "-" names. */

import { fstatSync } from "node:fs";
import { open } from "node:fs/promises";
import { type Bytes, concat } from "../../engine/bytes.js";
import { AbkeError, invalidArgument } from "../../engine/errors.js";
import { decodeText } from "../../engine/text.js";
import { about, FileError, fileError } from "../failure.js";
import { formatBytes, note } from "./display.js";
import { parseJson } from "./json.js";

const READ_BYTES = 1024 * 1024;

/** Far more than any key, schema or policy takes, and enough for a circuit at the limit on gates. */
const MAX_WHOLE_BYTES = 480 * 1024 * 1024;

/** An open file. */
export interface Source {
  name: string;
  /** Its length, if that is known ahead. */
  size: number | undefined;
  /** Whether a person is typing it. */
  typed: boolean;
  /** Each piece is valid only until the next is asked for. */
  pieces: AsyncIterable<Uint8Array>;
}

let stdinTaken = false;

export function nameOf(path: string): string {
  return path === "-" ? "standard input" : path;
}

/** Standard input can serve only one argument. A second reader would find it empty, and say nothing. */
export function takeStdin(): typeof process.stdin {
  if (stdinTaken) throw invalidArgument("Standard input can be read only once. Name a file for one of its uses");
  stdinTaken = true;
  return process.stdin;
}

export async function openFile(path: string): Promise<Source> {
  const name = nameOf(path);
  const failed = (error: unknown): never => {
    throw fileError("read", name, error);
  };
  const file = path === "-" ? undefined : await open(path).catch(failed);
  const stats = fstatSync(file?.fd ?? 0);
  if (stats.isDirectory()) throw new FileError("FILE", `Cannot read ${name}: it is a folder`);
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
  return { name, size: stats.isFile() ? stats.size : undefined, typed: Boolean(stdin?.isTTY), pieces: pieces() };
}

/** Reads to the end, or until `enough` says so of what has been read. */
export async function readBytes(
  path: string,
  enough?: (parts: readonly Bytes[], length: number) => boolean,
): Promise<Bytes> {
  const { name, pieces } = await openFile(path);
  const parts: Bytes[] = [];
  let length = 0;
  for await (const piece of pieces) {
    length += piece.length;
    if (length > MAX_WHOLE_BYTES) {
      throw new AbkeError("LIMIT_EXCEEDED", `${name} is too large: the limit is ${formatBytes(MAX_WHOLE_BYTES)}`);
    }
    parts.push(new Uint8Array(piece));
    if (enough?.(parts, length)) break;
  }
  return concat(parts);
}

export async function readText(path: string): Promise<string> {
  return decodeText(await readBytes(path), nameOf(path), "INVALID_ARGUMENT");
}

/** The library checks the shape, so the caller names the type that it will pass the result as. */
export async function readJson<Shape>(path: string): Promise<Shape> {
  const text = await readText(path);
  return about(nameOf(path), () => {
    const value = parseJson(text);
    if (typeof value !== "object" || value === null) throw invalidArgument("Expected a JSON object, in { and }");
    return value as Shape;
  });
}

/** A token or a password: one line, which never shows in an error. */
export async function readToken(path: string): Promise<string> {
  const token = (await readText(path)).trim();
  if (/^[!-~]+$/.test(token)) return token;
  throw invalidArgument(`${nameOf(path)} must hold one token of printable ASCII, with no spaces`);
}
