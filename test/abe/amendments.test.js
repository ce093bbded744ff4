import { bls12_381 } from "@noble/curves/bls12-381.js";
import {
  Authority,
  AuthorityPublicKey,
  decrypt,
  inspect,
  reencrypt,
  rewrap,
  SecretKey,
  TransformKey,
  transform,
} from "abke/abe";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { codeOf } from "../support/streams.js";
import {
  checksummed,
  enumOf,
  fileOf,
  integer,
  join,
  opens,
  partsOfFile,
  partsOfKey,
  prefixed,
  reader,
  refusal,
  seal,
  setOf,
  text,
  u32,
} from "./revisions-support.js";

const first = await Authority.create({
  schema: {
    doctor: "flag",
    staff: { type: "uint", bits: 8 },
    dept: enumOf("a", "b", "c", "legal", "e"),
    wards: setOf("icu", "er"),
  },
});
const VALUES = { doctor: true, staff: 1, dept: "a", wards: ["icu"] };
const oldKey = await first.issue(VALUES);
const grown = await first.amend({ add: { dept: enumOf("f", "g", "h"), wards: setOf("day"), legal: "flag" } });
const guarded = await first.amend({ require: "staff not in (17, 230)" });

describe("an amendment", () => {
  test("keeps the id, counts up, and reads back", async () => {
    const third = await Authority.from(
      (await grown.amend({ add: { until: "date" }, require: "until>=TODAY" })).toText(),
    );
    const { id, revision, require: clause, schema } = await AuthorityPublicKey.from(third.publicKey.toText());
    expect([id, revision, clause]).toEqual([first.id, 2, "until >= today"]);
    expect(schema.dept.values).toEqual(["a", "b", "c", "legal", "e", "f", "g", "h"]);
    expect([first.publicKey.revision, first.publicKey.require, first.schema.legal]).toEqual([0, undefined, undefined]);

    expect((await third.amend({ revision: 40 })).publicKey).toMatchObject({ revision: 40, require: "until >= today" });
    expect((await third.amend({ require: null })).publicKey).toMatchObject({ revision: 3, require: undefined });
  });

  test.for([
    [{}, /^INVALID_ARGUMENT: .*at least one/],
    [{ remove: ["doctor"] }, /^INVALID_ARGUMENT: .*no option "remove"/],
    [{ add: null }, /^INVALID_ARGUMENT/],
    [{ add: { doctor: "flag" } }, /^INVALID_ARGUMENT: .*doctor.* already/],
    [{ add: { staff: { type: "uint", bits: 9 } } }, /^INVALID_ARGUMENT: .*staff.* already/],
    [{ add: { dept: setOf("x") } }, /^INVALID_ARGUMENT: .*of the type enum/],
    [{ add: { dept: enumOf("x", "f") } }, /^INVALID_ARGUMENT: .*List only what is new/],
    [{ add: { dept: { ...enumOf("x"), optional: true } } }, /^INVALID_ARGUMENT: .*optional/],
    [{ add: { home: "location" } }, /^INVALID_ARGUMENT/],
    [{ require: 7 }, /^INVALID_ARGUMENT/],
    [{ require: "" }, /^POLICY_SYNTAX/],
    [{ require: "doctor) or (legal" }, /^POLICY_SYNTAX/],
    [{ require: "untl >= today" }, /^POLICY_INVALID/],
    [{ require: "true" }, /^POLICY_INVALID/],
    [{ require: "staff > 300" }, /^POLICY_INVALID/],
    [{ revision: 1 }, /^INVALID_ARGUMENT: revision must be above 1/],
    [{ revision: 2.5 }, /^INVALID_ARGUMENT/],
  ])("%j is refused", async ([changes, expected]) => {
    expect(await refusal(grown.amend(changes))).toMatch(expected);
  });

  test("adds a field that is inherited", async () => {
    expect((await first.amend({ add: Object.create({ legal: "flag" }) })).schema).toHaveProperty("legal");
  });

  test("with no schema, sets a clause but adds nothing", async () => {
    const open = await Authority.create();
    expect(await refusal(open.amend({ add: { a: "flag" } }))).toMatch(/^INVALID_ARGUMENT: .*no schema/);
    const sealed = await seal(await open.amend({ require: "year >= 2" }), "a");
    expect(await opens(await open.issue({ a: true, year: 2 }), sealed)).toBe(true);
    expect(await opens(await open.issue({ a: true, year: 1 }), sealed)).toBe(false);
  });
});

describe("a leaver who hands writers a public key", () => {
  const { preamble, body, terms, signature } = partsOfKey(guarded.publicKey);
  const load = (...amendment) =>
    AuthorityPublicKey.from(checksummed(preamble, prefixed(body), prefixed(join(...amendment))));
  const noClause = (revision) => join(u32(revision), u32(0), Buffer.of(0));

  test("cannot change its terms, or borrow a signature", async () => {
    expect((await load(terms, signature)).require).toBe("staff not in (17, 230)");
    const stranger = partsOfKey((await (await Authority.create()).amend({ revision: 9 })).publicKey);
    expect(stranger.terms).toEqual(noClause(9));
    for (const forged of [
      [noClause(9), signature],
      [noClause(9), stranger.signature],
      [u32(9), terms.subarray(4), signature],
      [Buffer.from(terms.toString("latin1").replace("17", "18"), "latin1"), signature],
      [terms, partsOfKey(grown.publicKey).signature],
    ]) {
      expect(await refusal(load(...forged))).toMatch(/^MALFORMED: .*forged/);
    }
    expect(await codeOf(load(noClause(9), Buffer.alloc(64)))).toBe("MALFORMED");
    expect(await codeOf(load(noClause(9)))).toBe("MALFORMED");
    expect(await codeOf(load())).toBe("MALFORMED");
  });

  test("cannot pass off an older revision or another authority, once the writer pins them", async () => {
    const pins = { id: first.id, minRevision: 1 };
    const from = ({ publicKey }, options = pins) => refusal(AuthorityPublicKey.from(publicKey.toText(), options));
    expect(await from(guarded)).toBe("no error");
    expect(await from(guarded, { id: ` ${first.id.toUpperCase()}\n` })).toBe("no error");
    expect(await from(first)).toMatch(/^INVALID_ARGUMENT: .*revision 0, older/);
    expect(await from(await (await Authority.create()).amend({ revision: 5 }))).toMatch(
      /^INVALID_ARGUMENT: .*another authority/,
    );
    for (const bad of [{ id: "" }, { id: null }, { minRevision: "1" }, { minRevision: null }, { revision: 1 }]) {
      expect(await from(guarded, bad)).toMatch(/^INVALID_ARGUMENT/);
    }
  });
});

test("two forks do not give away the master key, even on a machine that repeats its random bytes", async () => {
  const { Fr } = bls12_381.fields;
  const sign = async (clause) => {
    const { signature } = partsOfKey((await first.amend({ require: clause })).publicKey);
    return [signature.subarray(0, 32), signature.subarray(32)].map(integer);
  };
  expect(await sign("doctor")).not.toEqual(await sign("doctor"));

  const stuck = vi.spyOn(crypto, "getRandomValues").mockImplementation((bytes) => bytes.fill(7));
  onTestFinished(() => stuck.mockRestore());
  const [[c, s], [otherC, otherS]] = [await sign("doctor"), await sign("not doctor")];
  const stored = reader(first.toBytes(), 9);
  stored.bytes();
  // With one nonce k in both, s − s′ = (c − c′)·α.
  expect(Fr.div(Fr.sub(s, otherS), Fr.sub(c, otherC))).not.toBe(integer(stored.raw(32)));
});

describe("the required clause", () => {
  test("shuts a leaver out of new files, and not out of old ones", async () => {
    const leaver = await first.issue({ ...VALUES, staff: 17 });
    const [before, after] = [await seal(first, "doctor"), await seal(guarded, "doctor or dept == b")];
    expect((await inspect(after)).policy).toBe("(doctor or dept == b) and staff not in (17, 230)");
    expect([await opens(leaver, before), await opens(leaver, after), await opens(oldKey, after)]).toEqual([
      true,
      false,
      true,
    ]);
    expect((await guarded.publicKey.cost("doctor or dept == b")).headerBytes).toBe(after.length - 32 - 10 - 16);
  });

  test("cannot be left or misread through the writer's policy", async () => {
    for (const policy of ["doctor or true", "true", "1 of (doctor, 1 < 2)"]) {
      expect(await refusal(seal(guarded, policy))).toMatch(/^POLICY_INVALID: .*always true/);
    }
    expect(await codeOf(seal(guarded, "doctor) or (doctor"))).toBe("POLICY_SYNTAX");
  });

  test("is resolved when each file is written", async () => {
    const lapsing = await first.amend({ add: { until: "date" }, require: "until >= today" });
    const sealed = await seal(lapsing, "doctor");
    expect((await inspect(sealed)).policy).toMatch(/^doctor and until >= \d{4}-\d\d-\d\d$/);
    const until = (date) => lapsing.issue({ ...VALUES, until: date });
    const keys = [await until("2100-01-01"), await until("2020-01-01"), oldKey];
    expect(await Promise.all(keys.map((key) => opens(key, sealed)))).toEqual([true, false, false]);
  });

  test("survives the loading of an older key of the same authority", async () => {
    await SecretKey.from(oldKey.toBytes());
    await Authority.from(first.toBytes());
    expect((await inspect(await seal(guarded, "doctor"))).policy).toContain("staff not in");
    expect((await inspect(await seal(first, "doctor"))).policy).toBe("doctor");
  });

  test.for([rewrap, reencrypt])("comes from the public key that %o uses", async (change) => {
    const sealed = await seal(first, "doctor");
    const policyAfter = async (keys, options) => (await inspect(await change(keys, sealed, "doctor", options))).policy;
    const required = "doctor and staff not in (17, 230)";
    expect(await policyAfter(oldKey)).toBe("doctor");
    expect(await policyAfter(oldKey, { to: guarded.publicKey })).toBe(required);
    expect(await policyAfter(guarded)).toBe(required);
    expect(await policyAfter([oldKey, await guarded.issue(VALUES)])).toBe(required);
  });

  test("keeps its fields in a delegate", async () => {
    const delegate = await (await guarded.issue(VALUES)).delegate(["doctor"]);
    expect(delegate.values).toEqual({ doctor: true, staff: 1 });
    expect(await opens(delegate, await seal(guarded, "doctor"))).toBe(true);
  });
});

describe("additions", () => {
  const inDept = (dept) => grown.issue({ ...VALUES, dept });

  test("a new department gets into no old file through a code that its header ignores", async () => {
    // With five values, this tree admits the unused codes 5 and 6.
    const sealed = await seal(first, "dept in (a, b, c, e)");
    for (const dept of ["f", "g", "h"]) expect(await opens(await inDept(dept), sealed)).toBe(false);
    expect(await opens(await inDept("e"), sealed)).toBe(true);
    expect(await refusal(decrypt(await inDept("f"), await seal(first, "dept != b")))).toMatch(/different revisions/);
  });

  test("a negation admits the new departments that it does not name", async () => {
    const sealed = await seal(grown, "dept not in (legal, g)");
    const verdicts = await Promise.all(
      ["a", "legal", "f", "g", "h"].map(async (dept) => opens(await inDept(dept), sealed)),
    );
    expect(verdicts).toEqual([true, false, true, false, true]);
    expect(await opens(await inDept("f"), await seal(grown, "dept != legal"))).toBe(true);
    expect(await opens(await inDept("f"), await seal(grown, "dept not in (a, b, c, legal, e)"))).toBe(true);
    expect(await codeOf(seal(grown, "dept not in (a, b, c, legal, e, f, g, h)"))).toBe("POLICY_INVALID");
  });

  test("a field of another fork opens nothing, though its name and width agree", async () => {
    const signed = await first.amend({ add: { level: { type: "int", bits: 4 } } });
    const unsigned = await first.amend({ add: { level: { type: "uint", bits: 4 } } });
    const sealed = await seal(unsigned, "level >= 8");
    // A signed 0 has the code 8.
    expect(await opens(await signed.issue({ ...VALUES, level: 0 }), sealed)).toBe(false);
    expect(await opens(await unsigned.issue({ ...VALUES, level: 8 }), sealed)).toBe(true);
  });

  test("a new field named as a value leaves that value's policies as they were", async () => {
    const lawyer = await grown.issue({ ...VALUES, dept: "legal", legal: true });
    expect(await opens(lawyer, await seal(first, "dept == legal"))).toBe(true);
    const sealed = await seal(grown, "dept == legal and legal");
    expect((await inspect(sealed)).policy).toBe("dept == legal and legal");
    expect(await opens(lawyer, sealed)).toBe(true);
    expect(await refusal(seal(grown, "doctor == legal"))).toMatch(/^POLICY_INVALID: .*left of the operator/);
  });

  test("an old key opens a new file that it meets, and lacks what it was not issued", async () => {
    const halves = await oldKey.outsource();
    const transformKey = await TransformKey.from(halves.transformKey.toText());
    const sealed = await seal(grown, "legal or dept in (a, f)");
    expect(await opens(oldKey, sealed)).toBe(true);
    expect(await opens(first, sealed)).toBe(true);
    expect(text(await decrypt(halves.retrievalKey, await transform(transformKey, sealed)))).toBe("the record");

    for (const policy of ["not legal", "not wards has day", "wards has day"]) {
      const closed = await seal(grown, policy);
      await expect(decrypt(oldKey, closed)).rejects.toMatchObject({ code: "NOT_SATISFIED", missing: [policy] });
      expect(await codeOf(transform(transformKey, closed))).toBe("NOT_SATISFIED");
    }
  });

  test("only a header that reads one has version 2", async () => {
    const versionOf = async (authority, policy) => (await seal(authority, policy))[4];
    expect(await versionOf(guarded, "doctor")).toBe(1);
    expect(await versionOf(grown, "dept == a and wards has icu")).toBe(1);
    expect(await versionOf(grown, "dept != a")).toBe(2);
    expect((await grown.publicKey.cost("dept != a")).headerBytes).toBe((await seal(grown, "dept != a")).length - 58);
  });

  test("a header's own cannot redefine the first schema, or be changed", async () => {
    const parts = partsOfFile(await seal(grown, "doctor or legal"));
    const withAdditions = (...fields) => {
      const additions = fields.length ? join(u32(fields.length), fields) : Buffer.alloc(0);
      return decrypt(oldKey, fileOf({ ...parts, stanzas: [{ ...parts.stanzas[0], additions }] }));
    };
    const flag = (name, optional = 0) => join(prefixed(name), Buffer.of(0, optional));
    const dept = (value) => join(prefixed("dept"), Buffer.of(3, 0), u32(1), prefixed(value));
    expect(await codeOf(withAdditions(flag("legal")))).toBe("no error");
    expect(await codeOf(withAdditions(flag("legal", 1)))).toBe("INTEGRITY");
    expect(await codeOf(withAdditions(flag("legal"), flag("zebra")))).toBe("INTEGRITY");
    expect(await refusal(withAdditions(flag("doctor"), flag("legal")))).toMatch(/^MALFORMED: .*already/);
    expect(await refusal(withAdditions(dept("a"), flag("legal")))).toMatch(/^MALFORMED: .*already/);
    expect(await codeOf(withAdditions(flag("legal"), dept("z")))).toBe("MALFORMED");
    expect(await codeOf(withAdditions())).toBe("MALFORMED");
  });
});
