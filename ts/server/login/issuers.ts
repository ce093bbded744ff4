/** The keys that a server trusts, as a list or under the names that it trusts them with. */

import { IssuerPublicKey } from "../../credentials/issuer-public-key.js";
import { type AbkeError, invalidArgument } from "../../engine/errors.js";
import type { Terms } from "../../login/server-handshake.js";

/**
 * Each issuer's keys, under its name. Several keys of one name are alternatives, as during a rotation.
 * In a plain list, each key counts under whatever name it gives itself.
 *
 * @example
 * await server.setIssuers({ gov: [oldKey, newKey], uni: [uniKey] });
 */
export type TrustedIssuers =
  { readonly [name: string]: IssuerPublicKey | readonly IssuerPublicKey[] } | readonly IssuerPublicKey[];

export type Trust = Pick<Terms, "issuers" | "onAmbiguity">;

function keysUnder(name: string, given: unknown): IssuerPublicKey[] {
  const [keys, place] = [Array.isArray(given) ? [...given] : [given], `issuers[${JSON.stringify(name)}]`];
  if (!keys.length || !keys.every((key) => key instanceof IssuerPublicKey)) {
    throw invalidArgument(`${place} must list at least one IssuerPublicKey: issuer.publicKey, or IssuerPublicKey.from`);
  }
  const stranger = keys.find((key) => key.name.normalize() !== name.normalize());
  if (!stranger) return keys;
  throw invalidArgument(
    `${place} lists a key that names itself "${stranger.name}". Check where the key ${stranger.id} came from`,
  );
}

function refuse(ambiguity: AbkeError): never {
  throw ambiguity;
}

/** Makes a function that prints the first ambiguity that it is given, and no other. */
export function warnOnce(): (ambiguity: AbkeError) => void {
  let warned = false;
  return ({ message }) => {
    const advice = "It is read as the field. With issuers under their names, as in { gov: [key] }, it is refused";
    if (!warned) console.warn(`abke: a word in the policy is ambiguous. ${advice}.\n${message}`);
    warned = true;
  };
}

/**
 * Copies a caller's `issuers`, so that what was checked cannot change. The handshake checks the keys as a whole.
 * With a plain list an ambiguous word keeps its meaning, which programs may rely on, and goes to `warn`.
 */
export function issuersOption(given: TrustedIssuers, warn: (ambiguity: AbkeError) => void): Trust {
  if (Array.isArray(given)) return { issuers: [...given], onAmbiguity: warn };
  if (given instanceof IssuerPublicKey || Object.prototype.toString.call(given) !== "[object Object]") {
    throw invalidArgument("issuers must give each issuer's public keys under its name, as in { gov: [key] }");
  }
  return { issuers: Object.entries(given).flatMap(([name, keys]) => keysUnder(name, keys)), onAmbiguity: refuse };
}
