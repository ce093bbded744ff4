import { Authority, decrypt, SecretKey, TransformKey, transform } from "abke/abe";
import { expect, test } from "vitest";
import { codeOf } from "../support/streams.js";
import { checksummed, join, opens, prefixed, refusal, seal, setOf, u32 } from "./revisions-support.js";

const authority = await Authority.create({ schema: { nurse: "flag", wards: setOf("icu", "er", "day", "lab") } });
const key = await authority.issue({ nurse: true, wards: ["icu", "er", "day"] });
const narrowed = await key.delegate(["nurse"], { only: { wards: ["icu"] } });

const VERDICTS = {
  "nurse and wards has icu": true,
  "not wards has lab": true,
  "wards has er": false,
  "not wards has er": false,
  "wards has day or not wards has day": false,
};
const files = await Promise.all(Object.keys(VERDICTS).map((policy) => seal(authority, policy)));

test("a withheld value meets neither has nor its negation, in the key and all that is made from it", async () => {
  expect(narrowed.values).toEqual({ nurse: true, wards: ["icu"] });
  for (const each of [narrowed, await SecretKey.from(narrowed.toText()), await narrowed.delegate(["nurse", "wards"])]) {
    expect(each.withheld).toEqual({ wards: ["day", "er"] });
    expect(await Promise.all(files.map((sealed) => opens(each, sealed)))).toEqual(Object.values(VERDICTS));
  }
  const transformKey = await TransformKey.from((await narrowed.outsource()).transformKey.toText());
  expect(await Promise.all(files.map((sealed) => codeOf(transform(transformKey, sealed))))).toEqual(
    Object.values(VERDICTS).map((verdict) => (verdict ? "no error" : "NOT_SATISFIED")),
  );
  await expect(decrypt(narrowed, files[3])).rejects.toMatchObject({ missing: ["not wards has er"] });
});

test("a set that only names through a getter or a prototype is narrowed too", async () => {
  class Choice {
    get wards() {
      return ["icu"];
    }
  }
  for (const only of [new Choice(), Object.create({ wards: ["icu"] })]) {
    expect((await key.delegate(["wards"], { only })).values).toEqual({ wards: ["icu"] });
  }
});

test("narrowing twice withholds both, and dropping the set withholds nothing", async () => {
  expect((await narrowed.delegate([], { only: { wards: [] } })).withheld).toEqual({ wards: ["day", "er", "icu"] });
  const without = await narrowed.delegate(["nurse"]);
  expect([without.withheld, without.toBytes()[4], narrowed.toBytes()[4]]).toEqual([{}, 1, 2]);
});

test("a delegate cannot trade what is withheld for another value", async () => {
  const stored = Buffer.from(narrowed.toBytes().subarray(0, -16));
  const at = stored.lastIndexOf(join(u32(2), prefixed("day"), prefixed("er")));
  stored.set(join(prefixed("er"), prefixed("lab")), at + 4);
  expect(await refusal(SecretKey.from(checksummed(stored)))).toMatch(/^MALFORMED: .*did not issue it/);
});

test("the values that the required clause reads are kept", async () => {
  const guarded = await authority.amend({ require: "wards has er" });
  const full = await guarded.issue({ nurse: true, wards: ["icu", "er", "day"] });
  expect((await full.delegate([], { only: { wards: ["icu"] } })).values).toEqual({ wards: ["er", "icu"] });
  const least = await full.delegate(["nurse"]);
  expect([least.values, least.withheld]).toEqual([{ nurse: true, wards: ["er"] }, { wards: ["day", "icu", "lab"] }]);
  expect(await opens(least, await seal(guarded, "nurse"))).toBe(true);
});

test.for([
  [{ only: { wards: ["er"] } }, /does not hold/],
  [{ only: { wards: ["lab"] } }, /does not hold/],
  [{ only: { wards: ["roof"] } }, /wards/],
  [{ only: { nurse: [] } }, /Only a set/],
  [{ only: { wards: "icu" } }, /lists/],
  [{ only: ["icu"] }, /object/],
  [{ wards: ["icu"] }, /no option/],
])("%j is refused", async ([options, cause]) => {
  await expect(narrowed.delegate(["nurse"], options)).rejects.toMatchObject({
    code: "INVALID_ARGUMENT",
    message: expect.stringMatching(cause),
  });
});
