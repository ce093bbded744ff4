import { Credential, HolderSecret, Issuer, MemoryLedger } from "abke";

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
