// Compiled, never run: see keys-types.test.js.

import { Authority, decrypt, type EncryptOptions, encrypt, openFile, reencrypt, rewrap, SecretKey } from "abke/abe";

const authority = await Authority.create({
  schema: { nurse: "flag", clearance: { type: "uint", bits: 4 }, ward: { type: "enum", values: ["icu", "er"] } },
});
const key = await authority.issue({ nurse: true, clearance: 4, ward: "icu" });
const sealed = await encrypt(authority.publicKey, "nurse", "record");
await decrypt(await key.delegate(["nurse"]), sealed);
await decrypt(authority, sealed);
export const general: [Authority, SecretKey] = [authority, key];
export const ward: "icu" | "er" | undefined = key.values.ward;

// @ts-expect-error: no such field
await authority.issue({ nruse: true, clearance: 4, ward: "icu" });
// @ts-expect-error: a missing field
await authority.issue({ nurse: true, ward: "icu" });
// @ts-expect-error: no such value
await authority.issue({ clearance: 4, ward: "day" });
// @ts-expect-error: no such field
await key.delegate(["doctor"]);
// @ts-expect-error: not a flag
await authority.issue(["clearance"]);
// @ts-expect-error: no such scheme
await Authority.create({ scheme: "fame" });
// @ts-expect-error: not a public key
await encrypt(authority, "nurse", "record");

const next = await authority.amend({ add: { legal: "flag", ward: { type: "enum", values: ["day"] } } });
const newKey = await next.issue({ legal: true, clearance: 4, ward: "day" });
export const amended: [Authority, SecretKey] = [await next.amend({ require: null }), newKey];
await reencrypt([key, newKey], sealed, "legal", { to: next.publicKey, also: [] });
// @ts-expect-error: no such value
await next.issue({ clearance: 4, ward: "night" });
// @ts-expect-error: no such field
await key.delegate(["nurse"], { only: { wards: ["icu"] } });
// @ts-expect-error: only a writer names recipients
await decrypt(key, sealed, { also: [] });

const loose = await Authority.create();
await loose.issue({ anything: true, number: 1, word: "text" });
await loose.issue(["any", "flags"]);
await (await SecretKey.from("")).delegate(["anything"]);

const armour: string = await encrypt(loose.publicKey, "any", "record", { armor: true });
const settings: EncryptOptions = { aad: "7" };
const binary: Uint8Array = await encrypt(loose.publicKey, "any", armour, settings);
await decrypt(loose, await rewrap(loose, binary, "any", { armor: true }));
// @ts-expect-error: either form, by a choice made at run time
const unknown: string = await encrypt(loose.publicKey, "any", "record", { armor: binary.length > 9 });
await (await openFile([loose], new Blob([unknown]))).read(0, 1);
