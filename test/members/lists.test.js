import { RevocationList } from "abke";
import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { expectFailure } from "../login/support.js";
import { makeIssuer } from "./support.js";

const LAST = 2 ** 24 - 1;
let issuer;
beforeAll(async () => {
  issuer = await makeIssuer({ pseudonyms: false, scheme: "ibe" });
});
afterEach(() => vi.restoreAllMocks());

test("a list takes ids in any order and with repeats, and reads back", async () => {
  const list = await issuer.revocationList([LAST, 100, 9, 0, 9], { validFor: 5000 });
  const read = await RevocationList.from(list.toText());
  expect({ ...read }).toEqual({
    keyId: issuer.publicKey.id,
    ids: [0, 9, 100, LAST],
    madeAt: list.madeAt,
    lapsesAt: list.madeAt + 5000,
  });
  expect((await issuer.revocationList(new Set())).ids).toEqual([]);
});

test("an issuer's times ascend strictly, unless its clock was far ahead", async () => {
  const start = Date.now() + 3_600_000;
  const madeAt = async (now) => {
    vi.spyOn(Date, "now").mockReturnValue(now);
    return (await issuer.revocationList([])).madeAt - start;
  };
  const times = [];
  for (const offset of [0, 0, -1000, 50, -3_600_000]) times.push(await madeAt(start + offset));
  expect(times).toEqual([0, 1, 2, 50, -3_600_000]);
});

test("250,000 ids fit, and one more does not", async () => {
  const ids = Array.from({ length: 250_001 }, (_, index) => 67 * index);
  await expectFailure(issuer.revocationList(ids), "LIMIT_EXCEEDED", "250000");
  const list = await issuer.revocationList(ids.with(250_000, 0));
  expect([list.ids.length, list.ids.at(-1)]).toEqual([250_000, 67 * 249_999]);
  const longer = new Uint8Array(300_000);
  longer.set(list.toBytes());
  await expectFailure(RevocationList.from(longer), "LIMIT_EXCEEDED", "revocation list");
});

test("bad ids and options are refused", async () => {
  for (const ids of [undefined, 5, "5", ["5"], [undefined], [-1], [1.5], [LAST + 1], [5n]]) {
    await expectFailure(issuer.revocationList(ids), "INVALID_ARGUMENT", "revocation id");
  }
  for (const validFor of [0, "1d", Infinity]) {
    await expectFailure(issuer.revocationList([], { validFor }), "INVALID_ARGUMENT", "validFor");
  }
  const plain = await makeIssuer({ revocable: false });
  await expectFailure(plain.revocationList([]), "INVALID_ARGUMENT", "not revocable");
});
