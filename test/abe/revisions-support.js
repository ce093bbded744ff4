// What the tests of amendments and recipients share: a verdict, and a forger's tools.

import { createHmac, hkdfSync } from "node:crypto";
import { blake3 } from "@noble/hashes/blake3.js";
import { decrypt, encrypt } from "abke/abe";
import { codeOf } from "../support/streams.js";

export const REVISIONS_FIXTURE = new URL("../fixtures/revisions/bls12-381.ac17-lu.OE.json", import.meta.url);

export const text = (bytes) => new TextDecoder().decode(bytes);
export const enumOf = (...values) => ({ type: "enum", values });
export const setOf = (...values) => ({ type: "set", values });

/** Whether the key gets the content. Any refusal but `NOT_SATISFIED` is thrown. */
export async function opens(key, sealed, options) {
  try {
    return text(await decrypt(key, sealed, options)) === "the record";
  } catch (error) {
    if (error.code === "NOT_SATISFIED") return false;
    throw error;
  }
}

export const seal = ({ publicKey }, policy, options) => encrypt(publicKey, policy, "the record", options);

/** The code and the message of a failure, as in "MALFORMED: The key…". */
export const refusal = (promise) =>
  promise.then(
    () => "no error",
    async (error) => `${await codeOf(promise)}: ${error.message}`,
  );

export const join = (...parts) => Buffer.concat(parts.flat().map((part) => Buffer.from(part)));
export const integer = (bytes) => BigInt(`0x${Buffer.from(bytes).toString("hex")}`);
export const u32 = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
export const prefixed = (value) => join(u32(Buffer.from(value).length), value);
export const xof = (domain, ...parts) => blake3.create().update(join([domain, ...parts].map(prefixed)));

/** A stored form of these bytes, with the checksum that anyone can compute. */
export const checksummed = (...parts) => join(...parts, xof("abke v1 checksum", join(...parts)).xof(16));

/** The MAC that ends a header of version 2. */
export function macOver(covered, fileKey) {
  const key = Buffer.from(hkdfSync("sha256", fileKey, "", "abke v2 header mac", 32));
  return createHmac("sha256", key).update(covered).digest();
}

/** Reads fields in turn. */
export function reader(bytes, start = 0) {
  let rest = Buffer.from(bytes).subarray(start);
  function raw(length) {
    const taken = rest.subarray(0, length);
    rest = rest.subarray(length);
    return taken;
  }
  const number = () => raw(4).readUInt32BE();
  return { raw, number, bytes: () => raw(number()), rest: () => rest };
}

/** The parts of an amended public key. */
export function partsOfKey(publicKey) {
  const stored = publicKey.toBytes();
  const fields = reader(stored, 9);
  const [body, amendment] = [fields.bytes(), fields.bytes()];
  return {
    preamble: stored.subarray(0, 9),
    body,
    terms: amendment.subarray(0, -64),
    signature: amendment.subarray(-64),
  };
}

/** The parts of a file whose header has version 2. Each stanza is `{ suite, id, policy, additions, wrapping }`. */
export function partsOfFile(sealed) {
  const file = reader(sealed, 13);
  const stanzas = Array.from({ length: file.number() }, () => {
    const [suite, stanza] = [file.raw(3), reader(file.bytes())];
    return { suite, id: stanza.raw(16), policy: stanza.bytes(), additions: stanza.bytes(), wrapping: stanza.rest() };
  });
  return { stanzas, mac: file.raw(32), payload: file.rest() };
}

export function fileOf({ stanzas, mac, payload }) {
  const written = stanzas.map(({ suite, id, policy, additions, wrapping }) =>
    join(suite, prefixed(join(id, prefixed(policy), prefixed(additions), wrapping))),
  );
  const suite = stanzas[0]?.suite ?? Buffer.of(1, 16, 1);
  return join("abke", Buffer.of(2, 21), suite, prefixed(join(u32(stanzas.length), written, mac)), payload);
}
