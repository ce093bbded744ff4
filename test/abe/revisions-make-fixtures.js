// Writes the fixture of format version 2, unless it is there: node test/abe/revisions-make-fixtures.js
// It never replaces it, since a fixture stands for files that users already hold.

import { mkdirSync, writeFileSync } from "node:fs";
import { Authority, transform } from "abke/abe";
import { headerLength, openHeader } from "../../dist/abe/header.js";
import { enumOf, REVISIONS_FIXTURE, seal, setOf } from "./revisions-support.js";

const base64 = (bytes) => Buffer.from(bytes).toString("base64");

const first = await Authority.create({
  schema: { nurse: "flag", dept: enumOf("a", "b", "c", "legal", "e"), wards: setOf("icu", "er") },
});
const second = await first.amend({
  add: {
    dept: enumOf("g", "f"),
    wards: setOf("day"),
    legal: "flag",
    site: enumOf("north", "south"),
    teams: setOf("red", "blue"),
  },
});
const authority = await second.amend({
  add: { level: { type: "int", bits: 3 }, email: "text", until: "date", seen: { type: "time", optional: true } },
  require: "until >= today",
});
const partner = await Authority.create({ scheme: "rw13" });

const values = { nurse: true, dept: "f", wards: ["icu", "day"], legal: true, site: "south", teams: ["red"] };
const key = await authority.issue({
  ...values,
  level: -2,
  email: "jo@example.org",
  until: "2100-01-01",
  seen: "2030-01-01T12:00:00Z",
});
const old = await first.issue({ nurse: true, dept: "a", wards: ["icu", "er"] });
const narrowed = await old.delegate(["nurse"], { only: { wards: ["icu"] } });
const { transformKey, retrievalKey } = await key.outsource();
const narrowedHalves = await narrowed.outsource();

const files = [];
for (const [writer, policy, also] of [
  [second, "legal or nurse"],
  [first, "nurse and wards has icu", [{ publicKey: partner.publicKey, policy: "analyst" }]],
  [authority, "dept != legal and dept in (a, f) and site != north and wards has day and not teams has blue"],
  [authority, 'level < 0 and email == "jo@example.org" and seen > 2029-06-30T00:00:01Z'],
]) {
  const long = await seal(writer, policy, { also });
  const fileKey = await openHeader(key, long.subarray(0, headerLength(long)));
  files.push({
    policy,
    fileKey: base64(fileKey),
    long: base64(long),
    short: base64(await transform(transformKey, long)),
  });
}
const stored = (objects) => Object.fromEntries(objects.map((each) => [each.constructor.name, base64(each.toBytes())]));
const fixture = {
  id: authority.id,
  schema: authority.schema,
  values: key.values,
  keys: stored([authority, authority.publicKey, key, transformKey, retrievalKey]),
  narrowed: stored([narrowed, narrowedHalves.transformKey, narrowedHalves.retrievalKey]),
  partner: stored([await partner.issue(["analyst"])]),
  files,
};
mkdirSync(new URL(".", REVISIONS_FIXTURE), { recursive: true });
writeFileSync(REVISIONS_FIXTURE, `${JSON.stringify(fixture, undefined, 2)}\n`, { flag: "wx" });
