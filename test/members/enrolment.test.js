import { Credential, HolderSecret, Issuer, IssuerPublicKey, MemoryLedger } from "abke";
import { beforeAll, describe, expect, test } from "vitest";
import { expectFailure } from "../login/support.js";
import { ADULT, apply, enrol, makeIssuer, makeSecrets, outcomes, SCHEMA } from "./support.js";

const link = { federation: "eu", subject: "jo", epoch: "1" };
let key;
let jo;
let ann;
beforeAll(async () => {
  key = (await makeIssuer()).toBytes();
  [jo, ann] = await makeSecrets(2);
});
const open = (ledger = new MemoryLedger()) => Issuer.from(key, { ledger });

/** A ledger that notes each call, and fails where `fails` says so. */
function watched(fails = () => false) {
  const [inner, calls] = [new MemoryLedger(), []];
  const method =
    (name) =>
    async (...args) => {
      if (fails(calls.push(name))) throw new Error("the database is down");
      return inner[name](...args);
    };
  return { calls, ledger: { claim: method("claim"), bind: method("bind") } };
}

test("a blind credential has its offer's subject, a pseudonym and the id that the issuer was told", async () => {
  const issuer = await open();
  const publicKey = await IssuerPublicKey.from(issuer.publicKey.toText());
  expect([publicKey.pseudonyms, publicKey.revocable]).toEqual([true, true]);
  const offer = await issuer.offer(ADULT, { subject: "Jose\u0301", expires: "2199-01-01" });
  const terms = { subject: "Jos\u00e9", expires: "2199-01-01", values: ADULT };
  expect(await Credential.readOffer(publicKey, offer)).toMatchObject(terms);

  const pending = await Credential.request(publicKey, offer, { holderSecret: await HolderSecret.from(jo.toText()) });
  expect(pending).toMatchObject(terms);
  await expectFailure(issuer.respond(pending.request), "INVALID_ARGUMENT", "use complete");
  const { response, revocationId } = await issuer.complete(pending.request);
  const credential = await Credential.from((await pending.finish(response)).toText());
  expect(revocationId).toBeTypeOf("number");
  expect([credential.pseudonyms, credential.revocationId]).toEqual([true, revocationId]);
  const delegate = await credential.delegate(["adult"]);
  expect([delegate.pseudonyms, delegate.revocationId]).toEqual([false, revocationId]);
  await expectFailure(issuer.complete(pending.request), "INVALID_ARGUMENT", "spent");
});

test("complete serves an issuer with neither flag, which is stored at version 1", async () => {
  const issuer = await Issuer.create({ name: "gov", schema: SCHEMA, pseudonyms: false, revocable: false });
  const pending = await apply(issuer);
  const { response, revocationId } = await issuer.complete(pending.request);
  const credential = await pending.finish(response);
  expect([revocationId, credential.revocationId, pending.subject]).toEqual([undefined, undefined, undefined]);
  expect([issuer, issuer.publicKey, credential].map((object) => object.toBytes()[4])).toEqual([1, 1, 1]);
  await expectFailure(issuer.offer(ADULT, { subject: "jo" }), "INVALID_ARGUMENT", "leave out subject");
  await expectFailure(issuer.issue(ADULT, { holderSecret: jo }), "INVALID_ARGUMENT", "leave out holderSecret");
  await expectFailure(apply(issuer, undefined, jo), "INVALID_ARGUMENT", "leave out holderSecret");
});

test("complete says whose offer an id belongs to, also with no pseudonyms", async () => {
  const issuer = await makeIssuer({ pseudonyms: false });
  for (const subject of ["jo", undefined]) {
    expect((await issuer.complete((await apply(issuer, subject)).request)).subject).toBe(subject);
  }
});

describe("one person gets one secret", () => {
  test("at renewals, and under a rotated key", async () => {
    const ledger = new MemoryLedger();
    await enrol(await open(ledger), "jo", jo);
    for (const issuer of [await open(ledger), await makeIssuer({ ledger, revocable: false })]) {
      expect((await enrol(issuer, "jo", jo)).pseudonyms).toBe(true);
      expect((await expectFailure(enrol(issuer, "jo", ann), "INVALID_ARGUMENT", "enrolled")).conflict).toBe("subject");
    }
  });

  test("and a thief who enrols a stolen secret is refused, at no cost to the subject", async () => {
    const issuer = await open();
    await enrol(issuer, "jo", jo);
    expect((await expectFailure(enrol(issuer, "ann", jo), "INVALID_ARGUMENT", "enrolled")).conflict).toBe("secret");
    expect((await enrol(issuer, "ann", ann)).pseudonyms).toBe(true);
  });

  test("when enrolments race", async () => {
    const issuer = await open();
    const secrets = await makeSecrets(3);
    const manySecrets = secrets.map((secret) => apply(issuer, "jo", secret));
    const manySubjects = ["a", "b", "c"].map((subject) => apply(issuer, subject, ann));
    for (const race of [manySecrets, manySubjects]) {
      const results = await outcomes((await Promise.all(race)).map(({ request }) => issuer.complete(request)));
      expect(results.sort()).toEqual(["INVALID_ARGUMENT", "INVALID_ARGUMENT", "ok"]);
    }
  });
});

describe("the ledger", () => {
  test("is asked for the id, then the offer, both bindings and the link, and a conflict spends no link", async () => {
    const { calls, ledger } = watched();
    const issuer = await open(ledger);
    await enrol(issuer, "jo", jo);
    await expectFailure(enrol(issuer, "jo", ann, { link }), "INVALID_ARGUMENT", "enrolled");
    calls.length = 0;
    expect((await enrol(issuer, "jo", jo, { link })).linked).toBe(true);
    expect(calls).toEqual(["claim", "claim", "bind", "bind", "claim"]);
  });

  test.each([2, 3, 4, 5])("that fails at call %i issues nothing, and the request then works once", async (failing) => {
    const issuer = await open(watched((call) => call === failing).ledger);
    const [pending, rival] = await issuer
      .offer(ADULT, { subject: "jo", link })
      .then((offer) =>
        Promise.all([jo, jo].map((holderSecret) => Credential.request(issuer.publicKey, offer, { holderSecret }))),
      );
    await expectFailure(issuer.complete(pending.request), "CONNECTION", "nothing was issued");
    if (failing > 2) await expectFailure(issuer.complete(rival.request), "INVALID_ARGUMENT", "spent");
    expect((await pending.finish((await issuer.complete(pending.request)).response)).linked).toBe(true);
    await expectFailure(issuer.complete(pending.request), "INVALID_ARGUMENT", "spent");
  });

  test("must answer bind with a value", async () => {
    for (const answer of [true, undefined, "", { rows: [] }]) {
      const issuer = await open({ claim: async () => true, bind: async () => answer });
      await expectFailure(enrol(issuer, "jo", jo), "INVALID_ARGUMENT", "ledger.bind must");
    }
  });

  test("that has an id already makes the issuer draw another, and a full one says to rotate", async () => {
    const asked = [];
    const issuer = await open({ claim: async (id) => asked.push(id) === 3, bind: async () => "" });
    await issuer.issue(ADULT, { holderSecret: jo });
    expect(new Set(asked).size).toBe(3);
    await expectFailure(issuer.offer(ADULT, { subject: "jo" }), "LIMIT_EXCEEDED", "Rotate");
  });
});

test("bad options are named, and cost no id", async () => {
  const { calls, ledger } = watched();
  const issuer = await open(ledger);
  const refusals = [
    [() => makeIssuer({ scheme: "ibe" }), '"elh"'],
    [() => makeIssuer({ ledger: undefined, pseudonyms: false }), "needs a ledger"],
    [() => makeIssuer({ ledger: undefined, revocable: false }), "needs a ledger"],
    [() => makeIssuer({ ledger: { claim: ledger.claim } }), "bind"],
    [() => makeIssuer({ pseudonyms: "yes" }), "true or false"],
    [() => open({ claim: ledger.claim }), "bind"],
    [async () => (await Issuer.from(key)).offer(ADULT, { subject: "jo" }), "needs a ledger"],
    [() => issuer.issue(ADULT), "holderSecret"],
    [() => issuer.issue(ADULT, { holderSecret: jo.toText() }), "HolderSecret.from"],
    [() => issuer.issue(ADULT, { holderSecret: jo, subject: "jo" }), "subject"],
    ...[undefined, 7, "", "jo ", "j\u200bo", "jo\n"].map((subject) => [
      () => issuer.offer(ADULT, { subject }),
      "subject",
    ]),
  ];
  for (const [call, words] of refusals) await expectFailure(call(), "INVALID_ARGUMENT", words);
  await expectFailure(issuer.offer(ADULT, { subject: "j".repeat(1025) }), "LIMIT_EXCEEDED", "subject");
  expect(calls).toEqual([]);
  await expectFailure(apply(issuer, "jo"), "INVALID_ARGUMENT", "holderSecret");
});
