// Compiled, never run. A line under @ts-expect-error must fail to compile, and every other line must compile.

import { type Credential, connect, Issuer, Policy, type Schema } from "abke";
import { Authority, decrypt, encrypt, type SecretKey } from "abke/abe";
import { createServer } from "abke/server";

const schema = {
  born: "date",
  country: { type: "enum", values: ["DE", "FR"] },
  roles: { type: "set", values: ["admin", "audit"] },
  student: "flag",
  email: { type: "text", optional: true },
} as const satisfies Schema;
const good = { born: "1990-04-01", country: "DE" } as const;

const issuer = await Issuer.create({ name: "gov", schema });
const credential = await issuer.issue({ ...good, roles: ["admin"], student: true, email: "jo@example.org" });
// @ts-expect-error: no such field
await issuer.issue({ ...good, studnet: true });
// @ts-expect-error: no such enum value
await issuer.issue({ ...good, country: "US" });
// @ts-expect-error: no such set value
await issuer.issue({ ...good, roles: ["root"] });
// @ts-expect-error: the wrong type
await issuer.issue({ ...good, born: 1990 });
// @ts-expect-error: a missing field
await issuer.issue({ born: "1990-04-01" });
// @ts-expect-error: not a flag
await issuer.issue(["born"]);
// @ts-expect-error: no such enum value
await issuer.offer({ ...good, country: "US" });
// @ts-expect-error: no such field
await credential.delegate(["contry"]);

const authority = await Authority.create({ schema });
const key = await authority.issue({ ...good, roles: ["audit"] });
// @ts-expect-error: no such field
await authority.issue({ ...good, studnet: true });
// @ts-expect-error: no such enum value
await authority.issue({ ...good, country: "US" });
// @ts-expect-error: a missing field
await authority.issue({ country: "DE" });
// @ts-expect-error: no such field
await key.delegate(["contry"]);

// @ts-expect-error: no such enum value
await (await Policy.parse("student", schema)).evaluate({ ...good, country: "US" });

// A schema written in place needs no `as const`.
const inlineIssuer = await Issuer.create({ name: "uni", schema: { level: { type: "enum", values: ["BA", "MA"] } } });
await inlineIssuer.issue({ level: "MA" });
// @ts-expect-error: no such enum value
await inlineIssuer.issue({ level: "PhD" });
const inlineAuthority = await Authority.create({ schema: { level: { type: "enum", values: ["BA", "MA"] } } });
await inlineAuthority.issue({ level: "MA" });
// @ts-expect-error: no such enum value
await inlineAuthority.issue({ level: "PhD" });

// With no schema to go by, any field compiles. A stored key can be told its schema.
await (await Authority.create()).issue({ anything: 3 });
await (await Issuer.from(issuer.toText())).issue({ anything: 3 });
// @ts-expect-error: no such field
await (await Issuer.from<typeof schema>(issuer.toText())).issue({ ...good, anything: 3 });

// An object of any schema goes where a plain one is wanted.
export const plain: [Issuer, Credential, Authority, SecretKey] = [issuer, credential, authority, key];
const server = await createServer({
  issuers: [issuer.publicKey, inlineIssuer.publicKey],
  policy: "student",
  port: 0,
  onSession: (session) => session.send(session.policy),
});
await connect(server.url, { credentials: [credential], approve: () => true });
await decrypt(key, await encrypt(authority.publicKey, "student", "a record"));
