// What uses nothing new stays as the last release wrote it, and that release refuses the rest by its version.

import { expect, onTestFinished, test, vi } from "vitest";
import { xof } from "../abe/revisions-support.js";
import { CHUNK, codeOf, collect, noise, streamOf } from "../support/streams.js";
import { describeWithRelease, release, today } from "./support.js";

const schema = {
  nurse: "flag",
  level: { type: "uint", bits: 4 },
  dept: { type: "enum", values: ["a", "b", "c", "d", "e"] },
  wards: { type: "set", values: ["icu", "er"] },
};
const VALUES = { nurse: true, level: 9, dept: "a", wards: ["icu", "er"] };
const POLICY = "nurse and level >= 8 and dept in (a, b, c, e) and (wards has icu or dept != d)";
const hex = (bytes) => Buffer.from(bytes).toString("hex");

/** What `make` gives when the platform's generator starts from a fixed seed. */
async function seeded(make) {
  const stream = xof("the same for both builds");
  const spy = vi.spyOn(crypto, "getRandomValues").mockImplementation((bytes) => stream.xofInto(bytes));
  onTestFinished(() => spy.mockRestore());
  return make().finally(() => spy.mockRestore());
}

describeWithRelease("from the same seed, both builds write the same bytes", () => {
  test.for([
    ["a schema", { schema }, VALUES, POLICY],
    ["no schema", {}, { nurse: true, level: 9 }, "nurse and level > 3"],
    ["a small universe", { schema, scheme: "ac17" }, VALUES, POLICY],
    ["another scheme", { schema, scheme: "rw13" }, VALUES, POLICY],
  ])("with %s", async ([, options, values, policy]) => {
    const allThatIsWritten = (build) =>
      seeded(async () => {
        const authority = await build.Authority.create(options);
        const key = await authority.issue(values);
        const { transformKey, retrievalKey } = await key.outsource();
        const keys = [authority, authority.publicKey, key, await key.delegate(["nurse"]), transformKey, retrievalKey];
        const sealed = await build.encrypt(authority.publicKey, policy, "a record", { aad: "7" });
        const files = [
          sealed,
          await collect(streamOf(noise(CHUNK + 1)).pipeThrough(build.encryptStream(authority.publicKey, policy))),
          await build.rewrap(key, sealed, "nurse"),
          await build.transform(transformKey, sealed),
        ];
        return [...keys.map((each) => each.toBytes()), ...files].map(hex);
      });
    expect(await allThatIsWritten(today)).toEqual(await allThatIsWritten(release));
  });

  test("with an amended authority, if the header reads no addition", async () => {
    const first = await today.Authority.create({ schema });
    const add = { legal: "flag", dept: { type: "enum", values: ["f"] } };
    const { publicKey } = await first.amend({ add, require: "level >= 2" });
    const old = await release.AuthorityPublicKey.from(first.publicKey.toBytes());
    expect(hex(await seeded(() => today.encrypt(publicKey, "nurse or dept in (a, b, c, e)", "x", { also: [] })))).toBe(
      hex(await seeded(() => release.encrypt(old, "(nurse or dept in (a, b, c, e)) and level >= 2", "x"))),
    );
  });
});

describeWithRelease("the release", () => {
  test("says that what is new needs an upgrade", async () => {
    const [first, lab] = [await today.Authority.create({ schema }), await today.Authority.create()];
    const next = await first.amend({ add: { legal: "flag" } });
    const [old, key] = [await first.issue(VALUES), await next.issue(VALUES)];
    const narrowed = await old.delegate([], { only: { wards: ["er"] } });
    for (const stored of [next, next.publicKey, key, narrowed, (await key.outsource()).transformKey]) {
      expect(await codeOf(release[stored.constructor.name].from(stored.toText()))).toBe("UNSUPPORTED_VERSION");
    }
    const reading = await release.SecretKey.from(old.toBytes());
    for (const sealed of [
      await today.encrypt(next.publicKey, "nurse or legal", "x"),
      await today.encrypt(first.publicKey, "nurse", "x", { also: [{ publicKey: lab.publicKey, policy: "a" }] }),
    ]) {
      expect(await codeOf(release.decrypt(reading, sealed))).toBe("UNSUPPORTED_VERSION");
    }
  });
});
