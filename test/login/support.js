import { AbkeError } from "abke";
import { expect } from "vitest";
import { here } from "../../dist/engine/runner.js";
import { PreparedLogin } from "../../dist/login/client-handshake.js";
import { HELLO_BYTES } from "../../dist/login/handshake.js";
import { ServerHandshake } from "../../dist/login/server-handshake.js";

export const AUDIENCE = "wss://chat.example";
export const SCHEMES = ["elh", "ibe"];
export const SUITES = ["bls12-381", "bn254"].flatMap((curve) => SCHEMES.map((scheme) => ({ curve, scheme })));
export const VERSIONS = [1, 2];
export const STEPS = {
  1: ["hello", "offer", "key", "challenge", "commit", "open", "reveal", "accept"],
  2: ["hello", "offer", "key", "challenge", "finish"],
};

/** The error that a call rejects with, which must be an AbkeError. */
export async function failure(promise) {
  const error = await promise.then(
    () => "it succeeded",
    (error) => error,
  );
  expect(error).toBeInstanceOf(AbkeError);
  return error;
}

export async function expectFailure(promise, code, words = "") {
  const error = await failure(promise);
  expect({ code: error.code, message: error.message }).toEqual({ code, message: expect.stringContaining(words) });
  return error;
}

/** Two ends of a link in memory. It closes when either side ends, or when both wait and nothing is on its way. */
function linkPair(relay) {
  const queues = [[], []];
  const waiters = [];
  let closed = false;
  function settle() {
    closed ||= Boolean(waiters[0] && waiters[1] && !queues[0].length && !queues[1].length);
    for (const side of [0, 1]) {
      if (!waiters[side] || !(closed || queues[side].length)) continue;
      waiters[side](queues[side].shift());
      waiters[side] = undefined;
    }
  }
  const end = (side) => ({
    async send(message) {
      queues[1 - side].push(...relay(message.slice(), side));
      settle();
    },
    async receive(maxBytes) {
      const message = await new Promise((resolve) => {
        waiters[side] = resolve;
        settle();
      });
      if (!message) throw new AbkeError("CONNECTION", "closed");
      if (message.length > maxBytes) throw new AbkeError("LIMIT_EXCEEDED", "too long");
      return message;
    },
    close() {
      closed = true;
      settle();
    },
  });
  return [end(0), end(1)];
}

/** The server's side from its challenge on. Gives its secrets. */
export async function afterChallenge(link, handshake, version, challenge) {
  const exchange = (message) => link.send(message).then(() => link.receive(handshake.maxNextBytes));
  const answer = await exchange(challenge);
  const { accept, secrets } = await handshake.accept(
    version > 1 ? answer : await exchange(await handshake.open(answer)),
  );
  if (accept) await link.send(accept);
  return secrets;
}

async function serve(link, terms, runner) {
  const { handshake, offer } = await ServerHandshake.offer(runner, terms, await link.receive(HELLO_BYTES));
  try {
    await link.send(offer);
    const [challenge] = await ServerHandshake.challenge([
      { handshake, message: await link.receive(handshake.maxNextBytes) },
    ]);
    if (challenge instanceof Error) throw challenge;
    const secrets = await afterChallenge(link, handshake, terms.version, challenge);
    return { secrets, issuerKeys: handshake.issuerKeys, policy: handshake.policy };
  } finally {
    handshake.discard();
  }
}

/**
 * Runs both sides to their ends. Each of `client` and `server` is that side's result, or its error.
 * `relay(message, step)` gives the messages to deliver in place of one.
 */
export async function handshake(terms, client, { relay = (message) => [message], runner = here } = {}) {
  const { approve = async () => true, page, pseudonyms, ...options } = client;
  const { version = 2 } = terms;
  const traffic = [];
  const counts = [0, 0];
  const [clientEnd, serverEnd] = linkPair((message, side) => {
    traffic.push(message);
    return relay(message, STEPS[version][2 * counts[side]++ + side]);
  });
  const issuers = terms.issuers.map((issuer) => issuer.publicKey ?? issuer);
  const prepared = await PreparedLogin.prepare(options);
  const ended = (side, end) => side.catch((error) => error).finally(end.close);
  const [clientResult, serverResult] = await Promise.all([
    ended(prepared.run(clientEnd, { version, audience: AUDIENCE, page, pseudonyms, approve }), clientEnd),
    ended(serve(serverEnd, { version, audiences: [AUDIENCE], ...terms, issuers }, runner), serverEnd),
  ]);
  return { client: clientResult, server: serverResult, traffic };
}

/** `true` if both sides got a session, or else the client's code, once the server has seen a decline. */
export async function verdict(issuers, policy, credentials, more = {}) {
  const { client, server } = await handshake(
    { version: more.version ?? 2, issuers, policy, circuits: more.circuits },
    { credentials, ...more },
  );
  if (server.secrets) {
    expect(client).toEqual({ ...server.secrets, send: server.secrets.receive, receive: server.secrets.send });
    return true;
  }
  if (client.code === "CONNECTION") return server.code;
  expect(server.code).toBe("DECLINED");
  return client.code;
}

/** A login that has got as far as its key message, which the caller now holds. */
export async function upToKey(terms, credentials) {
  const prepared = await PreparedLogin.prepare({ credentials });
  const [clientEnd, link] = linkPair((message) => [message]);
  const client = prepared
    .run(clientEnd, { version: terms.version, audience: AUDIENCE, approve: () => true })
    .catch((error) => error);
  const hello = await link.receive(HELLO_BYTES);
  const { handshake, offer } = await ServerHandshake.offer(here, { audiences: [AUDIENCE], ...terms }, hello);
  await link.send(offer);
  return { client, link, handshake, message: await link.receive(handshake.maxNextBytes) };
}
