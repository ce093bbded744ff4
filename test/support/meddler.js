// A server that cheats inside the encryption. It changes what an honest one says, with the keys of
// docs/formats/handshake.md worked out apart from abke's own code.

import { createCipheriv, createDecipheriv, hkdfSync } from "node:crypto";
import { x25519 } from "@noble/curves/ed25519.js";
import { blake3 } from "@noble/hashes/blake3.js";
import { ml_kem768 } from "@noble/post-quantum/ml-kem.js";
import { here } from "../../dist/engine/runner.js";
import { PreparedLogin } from "../../dist/login/client-handshake.js";
import { ServerHandshake } from "../../dist/login/server-handshake.js";

const AUDIENCE = "wss://chat.example";
const SHARE_BYTES = 32 + 1088;

/** H(domain, parts…) of docs/formats.md. */
export function hash(domain, parts, length = 32) {
  const framed = [Buffer.from(domain), ...parts].flatMap((part) => [
    new Uint8Array(Uint32Array.of(part.length).buffer).reverse(),
    part,
  ]);
  return blake3(Buffer.concat(framed), { dkLen: length });
}

/** The key of the server's messages. The client draws its X25519 exponent and its ML-KEM seed from `secret`. */
function serverKey(secret, hello, share) {
  const coins = hash("abke v1 random", [secret], 96);
  const fromKem = ml_kem768.decapsulate(share.subarray(32), ml_kem768.keygen(coins.subarray(32)).secretKey);
  const agreed = Buffer.concat([fromKem, x25519.getSharedSecret(coins.subarray(0, 32), share.subarray(0, 32))]);
  return Buffer.from(
    hkdfSync("sha256", agreed, hash("abke v2 transcript", [hello, share]), "abke v2 server handshake", 32),
  );
}

/** Opens the server's message of this number, and seals it again after `edit`, which changes the body or gives another. */
function reseal(key, number, sealed, edit = () => {}) {
  const parameters = ["chacha20-poly1305", key, Buffer.alloc(12).fill(number, 11), { authTagLength: 16 }];
  const decipher = createDecipheriv(...parameters).setAuthTag(sealed.subarray(-16));
  const plaintext = Buffer.concat([decipher.update(sealed.subarray(0, -16)), decipher.final()]);
  const body = edit(plaintext.subarray(1)) ?? plaintext.subarray(1);
  const cipher = createCipheriv(...parameters);
  return Buffer.concat([
    cipher.update(plaintext.subarray(0, 1)),
    cipher.update(body),
    cipher.final(),
    cipher.getAuthTag(),
  ]);
}

/**
 * A login in version 2, with `edits.offer` and `edits.challenge` applied to those bodies. Gives the client's secrets or
 * its error, the messages that it sent, and how long it took after it had the challenge.
 */
export async function meddle(terms, credential, edits, approve = () => true) {
  const secret = crypto.getRandomValues(new Uint8Array(32));
  const login = await PreparedLogin.prepare({ credentials: [credential], secret });
  const sent = [];
  let handshake, key, challengedAt;

  async function offer(hello) {
    const offered = await ServerHandshake.offer(here, { version: 2, audiences: [AUDIENCE], ...terms }, hello);
    const share = offered.offer.subarray(0, SHARE_BYTES);
    [handshake, key] = [offered.handshake, serverKey(secret, hello, share)];
    return Buffer.concat([share, reseal(key, 0, offered.offer.subarray(SHARE_BYTES), edits.offer)]);
  }
  async function challenge(message) {
    const [honest] = await ServerHandshake.challenge([{ handshake, message }]);
    const changed = reseal(key, 1, honest, edits.challenge);
    challengedAt = performance.now();
    return changed;
  }

  const link = {
    send: async (message) => void sent.push(message),
    receive: () => (sent.length === 1 ? offer(sent[0]) : challenge(sent[1])),
  };
  const client = await login.run(link, { version: 2, audience: AUDIENCE, approve }).catch((error) => error);
  const afterChallengeMs = performance.now() - challengedAt;
  handshake.discard();
  return { client, sent, afterChallengeMs };
}
