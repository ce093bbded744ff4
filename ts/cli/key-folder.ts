/** A folder of mediated keys. NAME.transform is served to the caller who sends the token in NAME.token. */

import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { TransformKey } from "../abe/index.js";
import { decodeText } from "../engine/text.js";
import type { ProxyOptions } from "../server/index.js";
import { about, fileError } from "./failure.js";
import { tokenIn } from "./io/read.js";

export const KEY_SUFFIX = ".transform";
export const TOKEN_SUFFIX = ".token";

/** Tokens are compared by their hashes, so that the time taken shows nothing of one. */
function digestOf(authorization: string): string {
  return createHash("sha256").update(authorization).digest("hex");
}

/** What it remembers only says where to look. A key is served only if both of its files say so during the request. */
class KeyFolder {
  readonly #folder: string;
  readonly #complain: (error: Error) => void;
  readonly #digests = new Map<string, string | undefined>();
  readonly #keys = new Map<string, { file: Buffer; key: TransformKey }>();
  #rereading: Promise<void> | undefined;

  constructor(folder: string, complain: (error: Error) => void) {
    this.#folder = folder;
    this.#complain = complain;
  }

  /** The names that have both files. It reads the tokens that are new, and forgets what has gone. */
  async holders(): Promise<string[]> {
    const files = new Set(
      await readdir(this.#folder).catch((error) => Promise.reject(fileError("read", this.#folder, error))),
    );
    const names = [...files]
      .filter((file) => file.endsWith(KEY_SUFFIX))
      .map((file) => file.slice(0, -KEY_SUFFIX.length))
      .filter((name) => files.has(name + TOKEN_SUFFIX));
    const present = new Set(names);
    for (const known of [this.#digests, this.#keys]) {
      for (const name of known.keys()) if (!present.has(name)) known.delete(name);
    }
    for (const name of names) if (!this.#digests.has(name)) await this.#readToken(name);
    return names;
  }

  async keysFor(authorization: string): Promise<TransformKey[]> {
    const [digest, names] = [digestOf(authorization), await this.holders()];
    const matching = (): string[] => names.filter((name) => this.#digests.get(name) === digest);
    if (!matching().length) await this.#reread(names);
    const keys: TransformKey[] = [];
    for (const name of matching()) {
      const key = (await this.#readToken(name)) === digest ? await this.#readKey(name) : undefined;
      if (key) keys.push(key);
    }
    return keys;
  }

  /** Finds a token that was changed in its file. Callers share one pass, so strangers cannot start many. */
  #reread(names: string[]): Promise<void> {
    const readAll = async (): Promise<void> => {
      for (const name of names) await this.#readToken(name);
    };
    this.#rereading ??= readAll().finally(() => {
      this.#rereading = undefined;
    });
    return this.#rereading;
  }

  /** A bad token file shuts out its own holder alone, and is reported once. */
  async #readToken(name: string): Promise<string | undefined> {
    const path = join(this.#folder, name + TOKEN_SUFFIX);
    let digest: string | undefined;
    try {
      const file = await readIfPresent(path);
      digest = file && digestOf(`Bearer ${tokenIn(decodeText(file, path), path)}`);
    } catch (error) {
      if (!this.#digests.has(name) || this.#digests.get(name)) this.#complain(error as Error);
    }
    this.#digests.set(name, digest);
    return digest;
  }

  async #readKey(name: string): Promise<TransformKey | undefined> {
    const path = join(this.#folder, name + KEY_SUFFIX);
    const file = await readIfPresent(path);
    if (!file) return undefined;
    const known = this.#keys.get(name);
    if (known?.file.equals(file)) return known.key;
    const key = await about(path, () => TransformKey.from(file));
    this.#keys.set(name, { file, key });
    return key;
  }
}

function readIfPresent(path: string): Promise<Buffer | undefined> {
  return readFile(path).catch((error: NodeJS.ErrnoException) =>
    error.code === "ENOENT" ? undefined : Promise.reject(fileError("read", path, error)),
  );
}

/** The proxy's hook for a folder. It is read once now, so that a wrong path or a bad token shows at the start. */
export async function keysUnder(
  path: string,
  complain: (error: Error) => void,
): Promise<ProxyOptions["transformKeys"]> {
  const folder = new KeyFolder(path, complain);
  await folder.holders();
  return ({ headers: { authorization } }) => (authorization ? folder.keysFor(authorization) : undefined);
}
