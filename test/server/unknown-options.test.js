// An option that is ignored may be a protection that the caller believes in.

import {
  Credential,
  connect,
  Issuer,
  IssuerPublicKey,
  MemoryLedger,
  prepareLogin,
  ServerIdentity,
  ServerKey,
} from "abke";
import { createServer, FileLedger } from "abke/server";
import { expect, test } from "vitest";
import { baseOptions, issuer, logIn, member, schema, serve } from "./login-support.js";

const identity = await ServerIdentity.create();
const values = { member: true, country: "Portugal" };
const unknown = { passphrase: "x" };

async function expectRefused(calls) {
  for (const call of calls) {
    const outcome = await (async () => call())().catch((error) => error);
    expect([outcome?.code, outcome?.message], String(call)).toEqual([
      "INVALID_ARGUMENT",
      expect.stringContaining('no option "passphrase"'),
    ]);
  }
}

test("issuers, credentials and identities refuse an unknown option, and spend nothing", async () => {
  const offer = await issuer.offer(values);
  const pending = await Credential.request(issuer.publicKey, offer);
  await expectRefused([
    () => Issuer.create({ name: "gov", schema, ...unknown }),
    () => Issuer.create({ name: "gov", schema }, unknown),
    () => Issuer.from(issuer.toBytes(), unknown),
    () => issuer.issue(values, unknown),
    () => issuer.offer(values, unknown),
    () => issuer.respond(pending.request, unknown),
    () => IssuerPublicKey.from(issuer.publicKey.toBytes(), unknown),
    () => issuer.publicKey.cost("member", unknown),
    () => Credential.from(member.toBytes(), unknown),
    () => Credential.request(issuer.publicKey, offer, unknown),
    () => pending.finish(new Uint8Array(), unknown),
    () => member.delegate(["member"], unknown),
    () => ServerIdentity.create(unknown),
    () => ServerIdentity.from(identity.toBytes(), unknown),
    () => ServerKey.from(identity.publicKey.toBytes(), unknown),
    () => new MemoryLedger(unknown),
    () => new MemoryLedger().claim("id", unknown),
    () => new FileLedger("claims", unknown),
    () => new FileLedger("claims").claim(undefined, unknown),
  ]);
  expect((await pending.finish(await issuer.respond(pending.request))).values).toEqual(values);
});

test("servers, logins and sessions refuse an unknown option, and go on", async () => {
  const server = await serve();
  const [session, login] = [await logIn(server.url), await prepareLogin({ credentials: [member] })];
  const [credentials, approve] = [[member], () => true];
  await expectRefused([
    () => createServer({ ...baseOptions, port: 0, ...unknown }),
    () => createServer({ ...baseOptions, port: 0 }, unknown),
    () => server.setIssuers(baseOptions.issuers, unknown),
    () => server.metrics(unknown),
    () => server.close(unknown),
    () => connect(server.url, { credentials, approve, ...unknown }),
    () => connect(server.url, { credentials, approve }, unknown),
    () => prepareLogin({ credentials, ...unknown }),
    () => prepareLogin({ credentials }, unknown),
    () => login.connect(server.url, { approve, ...unknown }),
    () => login.connect(server.url, { approve }, unknown),
    () => login.discard(unknown),
    () => session.send("lost", unknown),
    () => session.receive(unknown),
    () => session.exportKey("label", 32, unknown),
    () => session.close(unknown),
  ]);
  await session.send("kept");
  expect(await session.receive()).toBe("kept");
  await (await login.connect(server.url, { approve })).close();
});

test("each `from` can be given to `map`", async () => {
  for (const stored of [issuer, issuer.publicKey, member, identity, identity.publicKey]) {
    const text = stored.toText();
    const loaded = await Promise.all([text, text].map(stored.constructor.from));
    expect(loaded.map((each) => each.toText())).toEqual([text, text]);
  }
});
