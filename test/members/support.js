import { blake3 } from "@noble/hashes/blake3.js";
import { AbkeError, Credential, connect, HolderSecret, Issuer, MemoryLedger } from "abke";
import { expect } from "vitest";
import { serve } from "../server/login-support.js";
import { u32 } from "../server/support.js";

export const SCHEMA = { adult: "flag", student: "flag" };
export const ADULT = { adult: true };

/** An issuer named "gov" with both flags, unless `options` says otherwise. */
export function makeIssuer(options) {
  const usual = { name: "gov", schema: SCHEMA, pseudonyms: true, revocable: true, ledger: new MemoryLedger() };
  return Issuer.create({ ...usual, ...options });
}

/** A blind issuance that has got as far as its request. */
export async function apply(issuer, subject, holderSecret, options) {
  return Credential.request(issuer.publicKey, await issuer.offer(ADULT, { subject, ...options }), { holderSecret });
}

/** A whole blind issuance. */
export async function enrol(issuer, subject, holderSecret, options) {
  const pending = await apply(issuer, subject, holderSecret, options);
  return pending.finish((await issuer.complete(pending.request)).response);
}

export function makeSecrets(count) {
  return Promise.all(Array.from({ length: count }, () => HolderSecret.create()));
}

/** For each call, "ok" or the code that it failed with. */
export async function outcomes(calls) {
  return (await Promise.allSettled(calls)).map(({ reason }) => reason?.code ?? reason ?? "ok");
}

/** A server that asks for `adult`, and sends each visitor what it calls them. */
export function serveMembers(issuers, options) {
  const onSession = (session) => session.send(String(session.pseudonym));
  return serve({ issuers: issuers.map((issuer) => issuer.publicKey), policy: "adult", onSession, ...options });
}

/** Logs in. Gives the pseudonym once both ends agree on it, "in" if there is none, or else the error's code. */
export async function visit(url, credentials, options) {
  try {
    const session = await connect(url, { credentials, pseudonyms: true, approve: () => true, ...options });
    const named = await session.receive().finally(() => session.close());
    expect(named).toBe(String(session.pseudonym));
    return session.pseudonym ?? "in";
  } catch (error) {
    if (error instanceof AbkeError) return error.code;
    throw error;
  }
}

/** A stored object's bytes with a change, under a checksum that is right again, as a forger would make them. */
export function tampered(stored, change) {
  const contents = stored.toBytes().slice(0, -16);
  change(Buffer.from(contents.buffer));
  return Buffer.concat([contents, hash("abke v1 checksum", [contents], 16)]);
}

/** H of docs/formats.md. */
export function hash(domain, parts, dkLen = 32) {
  const framed = [domain, ...parts].map((part) => Buffer.from(part)).flatMap((bytes) => [u32(bytes.length), bytes]);
  return Buffer.from(blake3(Buffer.concat(framed), { dkLen }));
}
