// The two promises: programs written against the last release keep working, and what it stored still opens.
// Each case also runs the other way round, since a server and its clients, or two machines, never upgrade together.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { SUITES } from "../abe/schemes-support.js";
import { CHUNK, codeOf, collect, noise, same, streamOf } from "../support/streams.js";
import { contentsOf, describeBothWays, release } from "./support.js";

const CURVES = ["bls12-381", "bn254"];
const ENCRYPTION_SUITES = SUITES.filter(({ curve }) => CURVES.includes(curve));
const LOGIN_SUITES = CURVES.flatMap((curve) => ["elh", "ibe"].map((scheme) => ({ curve, scheme })));

/** The value with an accent is not in normal form, and the two builds must agree on what it becomes. */
const FIELDS = {
  schema: {
    nurse: "flag",
    level: { type: "uint", bits: 3 },
    balance: { type: "int", bits: 3, optional: true },
    ward: { type: "enum", values: ["icu", "er", "cre\u0300che"] },
    roles: { type: "set", values: ["admin", "audit"] },
  },
  values: { nurse: true, level: 5, balance: -2, ward: "cre\u0300che", roles: ["audit"] },
  policy: 'nurse and level - 1 >= 3 and 2 of (balance < 0, ward == "cr\u00e8che", roles has admin)',
};
const FLAGS = { schema: { nurse: "flag", doctor: "flag" }, values: { nurse: true }, policy: "nurse or doctor" };
const LINK = { federation: "eu", subject: "jo", epoch: "1" };

const text = (bytes) => new TextDecoder().decode(bytes);

/** Reads an object of one build with the other, from both its forms, and checks that nothing of it is lost. */
async function carry(object, to) {
  const Class = to[object.constructor.name];
  const [copy, fromText] = [await Class.from(object.toBytes()), await Class.from(object.toText())];
  // Today's objects may have more members than the release's, but never fewer.
  const [older, newer] = to === release ? [copy, object] : [object, copy];
  expect(contentsOf(newer)).toMatchObject(contentsOf(older));
  expect(fromText.toText()).toBe(object.toText());
  return copy;
}

/** A login server that answers each message with itself, after a first one that holds the exported key. */
async function serve(build, options) {
  const server = await build.createServer({
    port: 0,
    workers: 0,
    async onSession(session) {
      await session.send(await session.exportKey("test", 16));
      for await (const message of session) await session.send(message);
    },
    ...options,
  });
  onTestFinished(() => server.close());
  return server;
}

async function logIn(build, { url }, options) {
  const session = await build.connect(url, { approve: () => true, ...options });
  expect(await session.receive()).toEqual(await session.exportKey("test", 16));
  return session;
}

async function expectCleanClose(session) {
  await session.close();
  expect(await session.closed).toBeUndefined();
}

describeBothWays("logins, where FIRST issues and serves, and SECOND holds", (site, holder) => {
  test.for(LOGIN_SUITES)("$scheme on $curve", async (suite) => {
    const issuer = await site.Issuer.create({ name: "gov", schema: FIELDS.schema, ...suite });
    const credential = await issuer.issue(FIELDS.values, { expires: "2199-12-31" });
    const server = await serve(site, { issuers: [issuer.publicKey], policy: FIELDS.policy });
    await carry(issuer.publicKey, holder);
    await carry(await credential.delegate(["nurse"]), holder);
    // One credential has crossed over, and the other comes from a key that has.
    for (const held of [await carry(credential, holder), await (await carry(issuer, holder)).issue(FIELDS.values)]) {
      await expectCleanClose(await logIn(holder, server, { credentials: [held] }));
    }
  });

  test("the two agree on version 1, and each reports its messages as before", async () => {
    const issuer = await site.Issuer.create({ name: "gov", schema: FLAGS.schema });
    const server = await serve(site, { issuers: [issuer.publicKey], policy: FLAGS.policy });
    const [credentials, names] = [[await carry(await issuer.issue(FLAGS.values), holder)], []];
    await expectCleanClose(await logIn(holder, server, { credentials, onHandshake: ({ name }) => names.push(name) }));
    expect(names.join(" ")).toBe("hello offer key challenge commit open reveal accept");
    expect(server.metrics().timings).toMatchObject({ open: { count: 1 }, accept: { count: 1 } });
  });

  test("dates, places, text and a circuit, under a pinned key, and then long messages", async () => {
    const schema = { born: "date", seen: "time", home: "location", email: "text", x: { type: "uint", bits: 2 } };
    const issuer = await site.Issuer.create({ name: "gov", schema });
    const values = { born: "1990-04-01", seen: new Date(), home: { lat: 52.5, lon: 13.4 }, email: "jo@x.org", x: 3 };
    const circuits = { both: "1 3\n1 2\n1 1\n\n2 1 0 1 2 AND\n" };
    const policy = `born <= today - 18 years and seen >= now - 1 hours and distance(home, point(52.52, 13.41)) <= 50 km
      and email == "jo@x.org" and both(x) == 1`;
    const identity = await carry(await holder.ServerIdentity.create(), site);
    const server = await serve(site, { issuers: [issuer.publicKey], policy, circuits, identity });

    const credentials = [await holder.Credential.from((await issuer.issue(values)).toBytes())];
    const serverKey = await carry(identity.publicKey, holder);
    const session = await logIn(holder, server, { credentials, circuits, serverKey });
    const long = noise(3_000_000);
    await Promise.all([session.send("héllo"), session.send(long)]);
    expect(await session.receive()).toBe("héllo");
    expect(same(await session.receive(), long)).toBe(true);
    await expectCleanClose(session);
  });

  test("linked credentials, from an issuer on each build", async () => {
    async function issue(build, name, flag) {
      const issuer = await build.Issuer.create({ name, schema: { [flag]: "flag" }, ledger: new build.MemoryLedger() });
      const credential = await issuer.issue([flag], { link: LINK });
      return [await carry(issuer.publicKey, site), await carry(credential, holder)];
    }
    const [[gov, citizen], [uni, student]] = [
      await issue(site, "gov", "citizen"),
      await issue(holder, "uni", "student"),
    ];
    const server = await serve(site, { issuers: [gov, uni], policy: "gov.citizen and uni.student" });
    await expectCleanClose(await logIn(holder, server, { credentials: [citizen, student] }));
  });

  test("each side understands the other's refusals", async () => {
    const issuer = await site.Issuer.create({ name: "gov", schema: FLAGS.schema });
    const credentials = [await holder.Credential.from((await issuer.issue(FLAGS.values)).toBytes())];
    const heard = [];
    const options = { issuers: [issuer.publicKey], policy: "doctor", onError: ({ code }) => heard.push(code) };
    const refusal = async (more) => codeOf(logIn(holder, await serve(site, { ...options, ...more }), { credentials }));
    expect(await refusal()).toBe("NOT_SATISFIED");
    await expect.poll(() => heard, { timeout: 60_000 }).toEqual(["DECLINED"]);
    expect(await refusal({ admit: () => false })).toBe("BUSY");
    expect(await refusal({ policy: () => "(" })).toBe("INTERNAL");
  });

  test.for(CURVES)("blind issuance on %s, with a file ledger that both builds share", async (curve) => {
    const folder = mkdtempSync(join(tmpdir(), "abke-release-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const ledger = new site.FileLedger(folder);
    const issuer = await site.Issuer.create({ name: "gov", schema: FLAGS.schema, curve, ledger });
    const twin = await holder.Issuer.from(issuer.toBytes(), { ledger: new holder.FileLedger(folder) });
    const server = await serve(site, { issuers: [issuer.publicKey], policy: FLAGS.policy });

    // The second offer is made before an upgrade, and redeemed after it.
    for (const [epoch, signer, other] of [
      ["1", issuer, twin],
      ["2", twin, issuer],
    ]) {
      const link = { ...LINK, epoch };
      const pending = await holder.Credential.request(twin.publicKey, await issuer.offer(FLAGS.values, { link }));
      const credential = await pending.finish(await signer.respond(pending.request));
      await expectCleanClose(await logIn(holder, server, { credentials: [credential] }));
      await expect(other.respond(pending.request)).rejects.toThrow(/offer is spent/);
      await expect(other.issue(FLAGS.values, { link })).rejects.toThrow(/already issued/);
    }
  });
});

describeBothWays("encryption, where FIRST writes and SECOND reads", (writer, reader) => {
  test.for(ENCRYPTION_SUITES)("$scheme, placement $placement, on $curve", async ({ curve, scheme, optimize }) => {
    const authority = await writer.Authority.create({ curve, scheme, optimize, schema: FLAGS.schema });
    const key = await authority.issue(FLAGS.values);
    const { transformKey, retrievalKey } = await key.outsource();
    const long = await writer.encrypt(authority.publicKey, FLAGS.policy, "a record", { aad: "7" });
    const short = await writer.transform(transformKey, long);

    await carry(authority.publicKey, reader);
    const retrieving = await carry(retrievalKey, reader);
    for (const [opener, sealed] of [
      [await carry(key, reader), long],
      [await (await carry(authority, reader)).issue(FLAGS.values), long],
      [retrieving, short],
      [retrieving, await reader.transform(await carry(transformKey, reader), long)],
    ]) {
      expect(text(await reader.decrypt(opener, sealed, { aad: "7" }))).toBe("a record");
    }
  });

  test.for([
    ["a schema", { ...FIELDS.schema, born: "date", email: "text" }],
    ["no schema", undefined],
  ])("with %s: every type, a delegated key, a stream of chunks and a new policy", async ([, schema]) => {
    const authority = await writer.Authority.create({ schema });
    const { roles, balance, ...plain } = { ...FIELDS.values, email: "jo@x.org" };
    const key = await authority.issue(schema ? { ...plain, roles, balance, born: "1990-04-01" } : plain);
    const common = 'level > 4 and 2 of (nurse, ward == "cr\u00e8che", email == "al@x.org")';
    const policy = schema ? `${common} and roles has audit and born < 2000-02-29 and balance between -3 and 1` : common;
    const content = noise(2 * CHUNK + 5);
    const sealed = await collect(streamOf(content).pipeThrough(writer.encryptStream(authority.publicKey, policy)));

    const [older, newer] = reader === release ? [reader, writer] : [writer, reader];
    expect(await newer.inspect(sealed)).toMatchObject(await older.inspect(sealed));
    const opened = await collect(streamOf(sealed).pipeThrough(reader.decryptStream(await carry(key, reader))));
    expect(same(opened, content)).toBe(true);

    const delegated = await carry(await key.delegate(["nurse"]), reader);
    expect(await codeOf(reader.decrypt(delegated, sealed))).toBe("NOT_SATISFIED");
    expect(same(await reader.decrypt(delegated, await writer.rewrap(key, sealed, "nurse")), content)).toBe(true);
  });
});

describeBothWays("the proxy of FIRST, with the client of SECOND", (host, client) => {
  test.for([
    { curve: "bls12-381", scheme: "ac17-lu" },
    { curve: "bn254", scheme: "rw13" },
  ])("$scheme on $curve", async (suite) => {
    const authority = await client.Authority.create(suite);
    const [nurse, porter] = [await authority.issue(["nurse"]), await authority.issue(["porter"])];
    const sealed = await client.encrypt(authority.publicKey, FLAGS.policy, "a record");
    const name = "wärd 3/100%.pdf";
    const server = await host.createProxy({
      port: 0,
      workers: 0,
      authorize: ({ headers }) => headers.authorization === "Bearer ok",
      files: (asked) => (asked === name ? sealed : undefined),
    });
    onTestFinished(() => server.close({ timeout: 0 }));

    const options = { proxy: server.url, headers: { authorization: "Bearer ok" } };
    expect(text(await client.decrypt(nurse, sealed, options))).toBe("a record");
    expect(text(await client.fetchFile(nurse, name, options))).toBe("a record");
    expect(await codeOf(client.decrypt(nurse, sealed, { proxy: server.url }))).toBe("DECLINED");
    expect(await codeOf(client.fetchFile(porter, name, options))).toBe("NOT_SATISFIED");
    expect(await codeOf(client.fetchFile(nurse, "no such file", options))).toBe("INVALID_ARGUMENT");
  });
});
