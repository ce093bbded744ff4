/** What may be shown of a stored object: never key material. */

import { Authority, AuthorityPublicKey, RetrievalKey, SecretKey, TransformKey } from "../abe/index.js";
import { readPreamble } from "../engine/preamble.js";
import { bytesOf, type Stored } from "../engine/stored.js";
import { Credential, Issuer, IssuerPublicKey, RevocationList, ServerIdentity, ServerKey } from "../index.js";

function suite({ scheme, curve, placement }: { scheme: string; curve: string; placement?: string }): object {
  return { scheme, curve, placement };
}

/** Nothing for an authority's first key. */
function amendments({ revision, require }: AuthorityPublicKey): object {
  return { revision: revision || undefined, require };
}

function details(stored: Stored): object {
  if (stored instanceof Authority || stored instanceof Issuer || stored instanceof ServerIdentity) {
    return details(stored.publicKey);
  }
  if (stored instanceof AuthorityPublicKey)
    return { ...suite(stored), authority: stored.id, ...amendments(stored), schema: stored.schema };
  if (stored instanceof SecretKey) {
    const { authority, publicKey, values, withheld } = stored;
    const narrowed = Object.keys(withheld).length ? { withheld } : {};
    return { ...suite(stored), authority, ...amendments(publicKey), values, ...narrowed };
  }
  if (stored instanceof TransformKey) return { ...suite(stored), authority: stored.authority, id: stored.id };
  if (stored instanceof RetrievalKey) return { ...suite(stored), authority: stored.authority };
  if (stored instanceof IssuerPublicKey) {
    const { name, id, pseudonyms, revocable, schema } = stored;
    return { ...suite(stored), issuer: name, keyId: id, pseudonyms, revocable, schema };
  }
  if (stored instanceof Credential) {
    const { issuer, expires, linked, pseudonyms, revocationId, values } = stored;
    return {
      ...suite(issuer),
      issuer: issuer.name,
      keyId: issuer.id,
      expires,
      linked,
      pseudonyms,
      revocationId,
      values,
    };
  }
  if (stored instanceof RevocationList) {
    const [madeAt, lapsesAt] = [stored.madeAt, stored.lapsesAt].map((time) => new Date(time).toISOString());
    return { keyId: stored.keyId, madeAt, lapsesAt, revoked: stored.ids.length, ids: stored.ids };
  }
  return stored instanceof ServerKey ? { serverKey: Buffer.from(bytesOf(stored)).toString("base64") } : {};
}

export function describe(stored: Stored): object {
  return { kind: readPreamble(bytesOf(stored)).kind, ...details(stored) };
}
