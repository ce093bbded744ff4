// Issuing, and both sides of version 2 of the handshake, from docs/formats alone: ELH on BLS12-381, with one issuer of flags.

import { createCipheriv, createDecipheriv, hkdfSync } from "node:crypto";
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { x25519 } from "@noble/curves/ed25519.js";
import { ml_kem768 } from "@noble/post-quantum/ml-kem.js";
import { expect } from "vitest";
import { compile, evaluate, garble } from "./circuit.js";
import * as notation from "./notation.js";

const { bigEndian, compressed, draw, H, join, list, prefixed, stored, stream, times, trueFlags, xor } = notation;
const { G1, G2, fields, pairing, pairingBatch } = bls12_381;

export const SUITE = Buffer.of(1, 1, 0);
const FIRST_FIELD_BIT = 18;
const [DAY_MS, DAYS_FROM_1900_TO_1970] = [86_400_000, 25_567];

const pieces = (bytes, size) =>
  Array.from({ length: bytes.length / size }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
const pointsIn = (bytes, size) => pieces(bytes, size).map((piece) => G1.Point.fromBytes(piece));

/** An issuer of these flags, which must be in order, and a credential that has them all. */
export function issue({ name, flags, seed, baseSeed, expires, secretOf }) {
  const label = join(prefixed(name), list(flags.map((field) => join(prefixed(field), Buffer.of(0, 0)))));
  const expiry = Date.parse(expires) / DAY_MS;
  const expiryBits = Array.from({ length: 17 }, (_, i) => ((expiry + DAYS_FROM_1900_TO_1970) >> i) & 1);
  const bits = [1, ...expiryBits, ...flags.map(() => 1)];

  const coins = stream("abke v1 signing keys", seed, join(SUITE, label));
  const x = Array.from({ length: 3 + bits.length }, () => draw(coins));
  const keys = x.map((scalar) => times(G2.Point.BASE, scalar));
  const keyId = H("abke v1 key id", SUITE, label, compressed(keys));
  const key = prefixed(join(label, compressed(keys)));

  const bases = [..."ghu"].map((base) => G1.hashToCurve(baseSeed, { DST: `abke v1 base ${base}` }));
  const r = bits.map((_, j) => secretOf(j));
  const elements = [...bases, ...bits.map((bit, j) => times(bases[bit], r[j]))];
  const signatures = signedBy(elements).map((message, k) => times(message, x[k]));
  const held = Buffer.alloc(flags.length, 1);
  const statement = join(trueFlags(flags), bigEndian(expiry, 8), Buffer.of(0));
  const secrets = r.map((scalar) => bigEndian(scalar, 32));
  return {
    issuer: { name, flags, label, x, keys, keyId, stored: stored(1, SUITE, key, seed) },
    credential: {
      ...{ bits, r, elements, signatures, held, statement },
      stored: stored(3, SUITE, key, held, statement, compressed(elements, signatures), secrets),
    },
  };
}

/** The messages that are signed: g, h, u, and then u + eⱼ. */
function signedBy(elements) {
  return elements.map((element, k) => (k < 3 ? element : element.add(elements[2])));
}

function circuitFor({ flags }, policy, seconds) {
  const flagBits = policy.split(" and ").map((field) => FIRST_FIELD_BIT + flags.indexOf(field));
  const today = Math.floor((1000 * seconds) / DAY_MS) + DAYS_FROM_1900_TO_1970;
  return compile(FIRST_FIELD_BIT + flags.length, flagBits, today);
}

/** Those of a credential's elements, signatures or keys that a login shows. */
const projected = (items, { inputs }) => [...items.slice(0, 3), ...inputs.map((j) => items[3 + j])];

/** The transcript and the keys, as one side keeps them. */
function startTranscript(hello, share, secret, [own, other]) {
  const [parts, counts] = [[hello, share], { client: 0, server: 0 }];
  const digest = () => H("abke v2 transcript", ...parts);
  const derive = (purpose) => Buffer.from(hkdfSync("sha256", secret, digest(), `abke v2 ${purpose}`, 32));
  const keys = { client: derive("client handshake"), server: derive("server handshake") };
  const cipherOf = (create, side) => create("chacha20-poly1305", keys[side], bigEndian(counts[side]++, 12));
  return {
    T: digest,
    keys,
    secrets: () => ({
      send: derive(`${own} session`),
      receive: derive(`${other} session`),
      exporter: derive("exporter secret"),
    }),
    seal(step, body) {
      parts.push(join(Buffer.of(step), body));
      const cipher = cipherOf(createCipheriv, own);
      return join(cipher.update(parts.at(-1)), cipher.final(), cipher.getAuthTag());
    },
    open(step, message) {
      const cipher = cipherOf(createDecipheriv, other).setAuthTag(message.subarray(-16));
      parts.push(join(cipher.update(message.subarray(0, -16)), cipher.final()));
      expect(parts.at(-1)[0]).toBe(step);
      return parts.at(-1).subarray(1);
    },
  };
}

const padOf = (T, j, bit, shared) => H("abke v1 label pad", T, 0, 0, j, bit, shared.toBytes()).subarray(0, 16);

function buildChallenge(seed, T, circuit, [g, h, , ...e]) {
  const coins = stream("abke v1 encryption coins", seed, 0);
  const scalars = [draw(coins), draw(coins)];
  const garbling = garble(circuit, stream("abke v1 garbling coins", seed, 0));
  const header = compressed(times(g, scalars[0]), times(h, scalars[1]));
  const sealedLabels = circuit.inputs.map((j, wire) =>
    join([0, 1].map((bit) => xor(garbling.labelOf(wire, bit), padOf(T, j, bit, times(e[wire], scalars[bit]))))),
  );
  const sealedSeed = xor(seed, H("abke v2 seed pad", T, garbling.labelOf(-1, 1)));
  const body = join(header, sealedLabels, garbling.key, garbling.rows, sealedSeed);
  return { scalars, garbling, header, sealedLabels, sealedSeed, body };
}

/** Each side yields its next message, is given the other's, and returns what it has worked out. */
export function* client({ issuer, credential, policy, x25519Key, kemSeed, rho }) {
  const kem = ml_kem768.keygen(kemSeed);
  const hello = join(Buffer.of(2), x25519.getPublicKey(x25519Key), kem.publicKey);
  const answer = yield hello;
  const share = answer.subarray(0, 1120);
  const agreed = x25519.getSharedSecret(x25519Key, share.subarray(0, 32));
  const secret = join(ml_kem768.decapsulate(share.subarray(32), kem.secretKey), agreed);
  const transcript = startTranscript(hello, share, secret, ["client", "server"]);
  const offer = transcript.open(1, answer.subarray(1120));
  // An offer with no extension and no signature ends with `now` and five zero bytes.
  const circuit = circuitFor(issuer, policy, Number(offer.readBigUInt64BE(offer.length - 13)));

  const elements = projected(credential.elements, circuit).map((element) => times(element, rho));
  const sigma = times(
    projected(credential.signatures, circuit).reduce((sum, signature) => sum.add(signature)),
    rho,
  );
  const entry = join(
    issuer.keyId,
    [...elements, sigma].map((point) => point.toBytes(false)),
  );
  const key = transcript.seal(2, list([entry]));
  const T = transcript.T();
  const challenge = transcript.open(4, yield key);

  const header = pointsIn(challenge.subarray(0, 96), 48);
  const inputs = circuit.inputs.map((j, wire) => {
    const bit = credential.bits[j];
    const shared = times(header[bit], credential.r[j]);
    const pad = padOf(T, j, bit, shared);
    return { bit, shared, pad, label: xor(pad, challenge.subarray(96 + 32 * wire + 16 * bit)) };
  });
  const wires = evaluate(circuit, challenge.subarray(96 + 32 * inputs.length, -32), inputs);
  const seed = xor(challenge.subarray(-32), H("abke v2 seed pad", T, wires.at(-1).label));
  expect(buildChallenge(seed, T, circuit, elements).body).toEqual(challenge);
  const finish = transcript.seal(9, H("abke v2 finish", transcript.T(), seed));
  return { last: finish, offer, secret, elements, sigma, wires, secrets: transcript.secrets() };
}

export function* server({ issuer, policy, audience, seconds, x25519Key, kemCoins, seed }, hello) {
  const { cipherText, sharedSecret } = ml_kem768.encapsulate(hello.subarray(33), kemCoins);
  const share = join(x25519.getPublicKey(x25519Key), cipherText);
  const secret = join(sharedSecret, x25519.getSharedSecret(x25519Key, hello.subarray(1, 33)));
  const transcript = startTranscript(hello, share, secret, ["server", "client"]);
  const T = { share: transcript.T() };

  const issuers = list([join(prefixed(issuer.name), list([issuer.keyId]))]);
  const terms = join(SUITE, list([prefixed(audience)]), issuers, prefixed(policy), list([]), bigEndian(seconds, 8));
  const offer = join(terms, list([]), Buffer.of(0));
  const key = transcript.open(2, yield join(share, transcript.seal(1, offer)));
  T.key = transcript.T();

  const circuit = circuitFor(issuer, policy, seconds);
  expect(key.subarray(0, 36)).toEqual(list([issuer.keyId]));
  const elements = pointsIn(key.subarray(36), 96);
  const [sigma, keys] = [elements.pop(), projected(issuer.keys, circuit)];
  const product = pairingBatch(signedBy(elements).map((message, k) => ({ g1: message, g2: keys[k] })));
  expect(fields.Fp12.eql(pairing(sigma, G2.Point.BASE), product)).toBe(true);

  const challenge = buildChallenge(seed, T.key, circuit, elements);
  const message = transcript.seal(4, challenge.body);
  T.challenge = transcript.T();
  const finish = transcript.open(9, yield message);
  expect(finish).toEqual(H("abke v2 finish", T.challenge, seed));
  T.finish = transcript.T();
  return { offer, T, circuit, challenge, finish, keys: transcript.keys, secrets: transcript.secrets() };
}
