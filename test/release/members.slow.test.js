// What the last release makes of issuers with pseudonyms or revocation, and of the servers that trust them.

import { IssuerPublicKey } from "abke";
import { expect, test } from "vitest";
import { ADULT, makeIssuer, SCHEMA, serveMembers } from "../members/support.js";
import { describeWithRelease, release } from "./support.js";

const codeOf = (call) =>
  call.then(
    (session) => session.close().then(() => "in"),
    ({ code }) => code,
  );

describeWithRelease("the release", () => {
  test("logs in beside a revocable key, and is told when it is too old", async () => {
    const old = await release.Issuer.create({ name: "gov", schema: SCHEMA });
    const credentials = [await old.issue(ADULT)];
    const [issuer, plain] = [await makeIssuer(), { publicKey: await IssuerPublicKey.from(old.publicKey.toText()) }];
    const revocations = [await issuer.revocationList([7])];
    async function logIn(issuers, options) {
      const { url } = await serveMembers(issuers, { revocations, ...options });
      return codeOf(release.connect(url, { credentials, approve: () => true }));
    }
    expect(await logIn([issuer, plain])).toBe("in");
    expect(await logIn([issuer])).toBe("UNSUPPORTED_VERSION");
    expect(await logIn([issuer, plain], { pseudonym: true })).toBe("UNSUPPORTED_VERSION");
    expect(await codeOf(release.IssuerPublicKey.from(issuer.publicKey.toText()))).toBe("UNSUPPORTED_VERSION");
  });
});
