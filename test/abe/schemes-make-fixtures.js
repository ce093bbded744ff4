// Writes the fixture of each suite that has none: node test/abe/schemes-make-fixtures.js
// It never replaces one, since a fixture stands for files that users already hold.

import { existsSync, writeFileSync } from "node:fs";
import { Authority, encrypt, transform } from "abke/abe";
import { headerLength, openHeader } from "../../dist/abe/header.js";
import { fixtureUrl, SUITES } from "./schemes-support.js";

const base64 = (bytes) => Buffer.from(bytes).toString("base64");

const FLAGS = {
  schema: { a: "flag", b: "flag", c: "flag", d: "flag", e: "flag" },
  values: { a: true, c: true, d: true },
  policies: ["a and (b or 3 of (c, a, e, d)) and (d or a)"],
};

/** Opening these pins the expansion of each type and operator, which no scheme changes. */
const EVERY_TYPE = {
  schema: {
    ...FLAGS.schema,
    level: { type: "uint", bits: 5 },
    balance: { type: "int", bits: 4, optional: true },
    ward: { type: "enum", values: ["icu", "er", "day"] },
    roles: { type: "set", values: ["admin", "audit"] },
    email: "text",
    born: "date",
    seen: "time",
  },
  values: {
    ...FLAGS.values,
    level: 11,
    balance: -3,
    ward: "er",
    roles: ["audit"],
    email: "jo@example.org",
    born: "1990-04-01",
    seen: "2030-01-01T12:00:00Z",
  },
  policies: [
    ...FLAGS.policies,
    "level >= 0 and level > 9 and level <= 22 and level != 4 and level in (3, 11) and balance between -5 and 2",
    'not b and ward != icu and ward in (er, day) and roles has audit and not roles has admin and email == "jo@example.org"',
    "born < 2000-02-29 and seen >= 2029-06-30T00:00:01Z and not 2 of (b, e, a) and (level > 31 or balance == -3)",
  ],
};

for (const suite of SUITES.filter((suite) => !existsSync(fixtureUrl(suite)))) {
  const { curve, scheme, placement, optimize } = suite;
  const { schema, values, policies } = scheme === "ac17-lu" && placement === "OE" ? EVERY_TYPE : FLAGS;
  const authority = await Authority.create({ curve, scheme, optimize, schema });
  const key = await authority.issue(values);
  const { transformKey, retrievalKey } = await key.outsource();
  const [plaintext, aad] = ["Kept for ever", "fixture"];

  const files = [];
  for (const policy of policies) {
    const long = await encrypt(authority.publicKey, policy, plaintext, { aad });
    const fileKey = await openHeader(key, long.subarray(0, headerLength(long)));
    files.push({
      policy,
      fileKey: base64(fileKey),
      long: base64(long),
      short: base64(await transform(transformKey, long)),
    });
  }
  const kinds = [authority, authority.publicKey, key, transformKey, retrievalKey];
  const keys = Object.fromEntries(kinds.map((stored) => [stored.constructor.name, base64(stored.toBytes())]));
  const ids = { authority: authority.id, transformKey: transformKey.id };
  const fixture = { curve, scheme, placement, schema, values: key.values, ids, keys, plaintext, aad, files };
  writeFileSync(fixtureUrl(suite), `${JSON.stringify(fixture, undefined, 2)}\n`);
}
