// What the caller and the server each see when a server cheats in version 2. The Rust tests have many more cheats.

import { Issuer } from "abke";
import { expect, test, vi } from "vitest";
import { KiB, u32 } from "../server/support.js";
import { meddle } from "../support/meddler.js";

const issuer = await Issuer.create({ name: "gov", schema: { adult: "flag", student: "flag" } });
const holders = await Promise.all([false, true].map((student) => issuer.issue({ adult: !student, student })));
const terms = { issuers: [issuer.publicKey], policy: "adult or student" };

test("with nothing changed, the keys of the format page carry a whole login", async () => {
  const { client, sent } = await meddle(terms, holders[0], {});
  expect([client.exporter.length, sent.length]).toEqual([32, 3]);
});

test("an unknown extension gets the usual decline, and the visitor is not asked", async () => {
  // An offer ends with an empty list of extensions, and no signature.
  const offer = (body) =>
    Buffer.concat([body.subarray(0, -5), Buffer.from("00000001" + "000000ff00000000" + "00", "hex")]);
  const approve = vi.fn(() => true);
  const { client, sent } = await meddle(terms, holders[0], { offer }, approve);
  const declined = await meddle(terms, holders[0], {}, () => false);
  expect([client.code, approve.mock.calls]).toEqual(["UNSUPPORTED_VERSION", []]);
  expect(sent.map(({ length }) => length)).toEqual(declined.sent.map(({ length }) => length));
});

test("an offer with no revocation list keeps to the short limit", async () => {
  function withPage(length) {
    const page = Buffer.concat([u32(1), u32(length), Buffer.alloc(length, "h")]);
    const offer = (body) => Buffer.concat([body.subarray(0, -5), u32(1), u32(1), u32(page.length), page, Buffer.of(0)]);
    return meddle(terms, holders[0], { offer }, () => false);
  }
  expect((await withPage(300 * KiB)).client.code).toBe("DECLINED");
  expect((await withPage(320 * KiB)).client.message).toContain("too long");
});

test("a spoiled label or sealed seed gets no finish, and one error whatever the bit", async () => {
  const lastInput = 96 + 32 * ((await issuer.publicKey.cost(terms.policy)).inputBits - 1);
  const outcomes = new Set();
  for (const at of [lastInput - 32, lastInput + 16, -1]) {
    const challenge = (body) => body.with(at, body.at(at) ^ 1);
    for (const holder of holders) {
      const { client, sent } = await meddle(terms, holder, { challenge });
      outcomes.add(`${sent.length} sent, ${client.code}: ${client.message}`);
    }
  }
  expect([...outcomes]).toEqual([expect.stringMatching(/^2 sent, PEER_MISBEHAVED.*Nothing was revealed/)]);
});
