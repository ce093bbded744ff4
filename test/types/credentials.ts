// Compiled by types.test.js, and never run. Each line that expects an error fails the test if it has none.

import { Credential, connect, Issuer } from "abke";
import { createServer } from "abke/server";

const issuer = await Issuer.create({
  name: "gov",
  schema: { born: "date", country: { type: "enum", values: ["DE", "FR"] }, banned: "flag" },
});
const credential = await issuer.issue({ born: "1990-04-01", country: "DE" });
const country: "DE" | "FR" | undefined = credential.values.country;

// @ts-expect-error: no such field
await issuer.issue({ born: "1990-04-01", country: "DE", age: 30 });
// @ts-expect-error: no such value
await issuer.issue({ born: "1990-04-01", country: "US" });
// @ts-expect-error: a field is missing
await issuer.offer({ born: "1990-04-01" });
// @ts-expect-error: no such field
await credential.delegate(["contry"]);

const pending = await Credential.request(issuer.publicKey, new Uint8Array());
const loaded = await Issuer.from("");
await loaded.issue({ anything: 1, country });

const credentials = [credential, await pending.finish(new Uint8Array()), await Credential.from("")];
await connect("", { credentials, approve: () => true });
await createServer({ issuers: [issuer.publicKey, loaded.publicKey], policy: "", port: 0, onSession() {} });
